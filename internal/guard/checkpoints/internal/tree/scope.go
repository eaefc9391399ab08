package tree

import (
	"iter"
	"strings"
)

// Scope is what a scan looks at.
type Scope struct {
	// Whole is the workspace, without what is ignored there.
	Whole bool
	// Paths are looked at with all that is in them, ignored or not.
	Paths []string
	// Points are looked at without what is in them.
	Points []string
}

func names(path string) iter.Seq[string] {
	return strings.FieldsFuncSeq(path, func(c rune) bool { return c == '/' })
}

// Named is the Paths and Points of some scopes, as a tree of names.
type Named struct {
	point, all bool
	below      map[string]*Named
}

// NamedBy returns what some scopes name.
func NamedBy(scopes ...Scope) *Named {
	top := &Named{}
	for _, s := range scopes {
		for _, path := range s.Paths {
			top.add(path).all = true
		}
		for _, path := range s.Points {
			top.add(path).point = true
		}
	}
	return top
}

func (n *Named) add(path string) *Named {
	for name := range names(path) {
		if n.below == nil {
			n.below = map[string]*Named{}
		}
		if n.below[name] == nil {
			n.below[name] = &Named{}
		}
		n = n.below[name]
	}
	return n
}

func (n *Named) child(name string) *Named {
	if n == nil {
		return nil
	}
	return n.below[name]
}

// Find reports whether path is named, and whether it is on the way to something that is.
func (n *Named) Find(path string) (named, onTheWay bool) {
	for name := range names(path) {
		if n.all {
			return true, false
		}
		n = n.below[name]
		if n == nil {
			return false, false
		}
	}
	return n.all || n.point, len(n.below) > 0
}
