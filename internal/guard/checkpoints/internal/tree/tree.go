// Package tree remembers what was last seen on the disk, and finds what has
// changed since. It only reads. Its paths are absolute and lead through no link.
package tree

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/subpath"
)

// Tree is what is known of a workspace, and of the paths outside it that calls
// have named. It is not safe for concurrent use.
type Tree struct {
	workspace string
	top       node // the folder "/"
	outermost *rules
}

type node struct {
	name string
	Entry
	folder *folder // nil unless it is one
}

// folder is kept in memory only, but for its children.
type folder struct {
	children []*node // by name
	listed   stamp   // the folder's, when children had all of its names

	rules      *rules // those of its own .gitignore
	repository *repository
	judgedBy   *rules // the rules by which ignored was worked out
	ignored    bool
}

// New returns a tree that knows nothing yet.
func New(workspace string) *Tree {
	return &Tree{workspace: workspace, top: node{Entry: Entry{State: State{Kind: Folder, Lack: Unlisted}}, folder: &folder{}}}
}

func (f *folder) search(name string) (int, bool) {
	return slices.BinarySearchFunc(f.children, name, func(n *node, name string) int { return strings.Compare(n.name, name) })
}

// child adds an absent one if there is none.
func (f *folder) child(name string) *node {
	at, found := f.search(name)
	if !found {
		f.children = slices.Insert(f.children, at, &node{name: strings.Clone(name)})
	}
	return f.children[at]
}

func (t *Tree) find(path string) *node {
	n := &t.top
	for name := range names(path) {
		if n.folder == nil {
			return nil
		}
		at, found := n.folder.search(name)
		if !found {
			return nil
		}
		n = n.folder.children[at]
	}
	return n
}

// Load adds a stored entry. A folder must come before what is in it.
func (t *Tree) Load(path string, e Entry) error {
	parent := t.find(filepath.Dir(path))
	if parent == nil || parent.folder == nil {
		return ErrDamaged
	}
	n := parent.folder.child(filepath.Base(path))
	n.Entry = e
	if e.Kind == Folder {
		n.folder = &folder{}
	}
	return nil
}

// State returns what was last seen at path.
func (t *Tree) State(path string) State {
	if n := t.find(path); n != nil {
		return n.State
	}
	return State{}
}

// Prune forgets what is known only because a call once named it.
func (t *Tree) Prune() (forgotten []Update) {
	var prune func(n *node, path string, keep bool)
	prune = func(n *node, path string, keep bool) {
		if !keep {
			forgotten = append(forgotten, Update{Path: path})
		}
		if n.folder == nil {
			return
		}
		keepsAll := keep && n.Lack == "" && subpath.Within(path, t.workspace)
		n.folder.children = slices.DeleteFunc(n.folder.children, func(child *node) bool {
			if keepsAll && child.folder == nil {
				return false
			}
			below := join(path, child.name)
			stays := keepsAll || subpath.Within(t.workspace, below)
			prune(child, below, stays)
			return !stays
		})
		if !keepsAll {
			n.folder.listed = stamp{}
		}
	}
	prune(&t.top, "/", true)
	return forgotten
}

func join(folder, name string) string {
	if folder == "/" {
		return "/" + name
	}
	return folder + "/" + name
}
