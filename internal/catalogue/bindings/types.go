package bindings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/catalogue/shape"
	"github.com/patchbay-host/patchbay/manifests"
)

// direction is whether the user of a type writes its values or reads them.
type direction bool

const (
	read    direction = false
	written direction = true
)

// syntax is how a language spells the types of which the others are made.
type syntax interface {
	list(item string) string
	dictionary(value string) string
	nullable(value string) string
	// plain is the type of a scalar, or of any value. It may declare it as name.
	plain(s *shape.Shape, name string, d direction) string
	// record and alias return declarations.
	record(name, description string, members []member, d direction) string
	alias(name, description, underlying string) string
}

// types declares those that a file comes to mention, for a language that
// needs a name for each struct.
type types struct {
	catalogue *manifests.Catalogue
	syntax    syntax
	// renamed gives other names to catalogue types whose own are taken.
	renamed  map[string]string
	declared map[string]string // by name
	clash    error
}

func newTypes(c *manifests.Catalogue, s syntax) *types {
	return &types{catalogue: c, syntax: s, declared: map[string]string{}}
}

// typeOf returns the type of s, declaring it as name if it needs one.
func (t *types) typeOf(s *shape.Shape, name string, d direction) string {
	switch {
	case s.Ref != "":
		return t.namedType(s.Ref)
	case s.Items != nil:
		return t.syntax.list(t.elementType(s.Items, name+"Item", d))
	case len(s.Properties) > 0:
		t.declare(name, t.syntax.record(name, s.Description, membersOf(s, ""), d))
		return name
	case s.Values != nil:
		return t.syntax.dictionary(t.elementType(s.Values, name+"Value", d))
	}
	return t.syntax.plain(s, name, d)
}

func (t *types) elementType(s *shape.Shape, name string, d direction) string {
	if s.Nullable {
		return t.syntax.nullable(t.typeOf(s, name, d))
	}
	return t.typeOf(s, name, d)
}

// namedType declares one of the catalogue's types.
func (t *types) namedType(ref string) string {
	name := cmp.Or(t.renamed[ref], ref)
	named := shapeOf(t.catalogue.Types[ref])
	if underlying := t.typeOf(named, name, read); underlying != name {
		t.declare(name, t.syntax.alias(name, named.Description, underlying))
	}
	return name
}

// inputOf returns the type of what a hook gets: its members and its body.
func (t *types) inputOf(h hook, name string) string {
	if h.Body == "" {
		return t.typeOf(h.input, name, read)
	}
	t.declare(name, t.syntax.record(name, "What "+h.Name+" gets.", membersOf(h.input, h.Body), read))
	return name
}

func (t *types) declare(name, declaration string) {
	if earlier, taken := t.declared[name]; taken && earlier != declaration {
		t.clash = fmt.Errorf("two entries would each have a type %s in a plugin's code; rename one", name)
	}
	t.declared[name] = declaration
}

// declarations returns them all, in the order of their names.
func (t *types) declarations() (string, error) {
	var all strings.Builder
	for _, name := range slices.Sorted(maps.Keys(t.declared)) {
		all.WriteString(t.declared[name] + "\n")
	}
	return all.String(), t.clash
}
