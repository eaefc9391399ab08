package manifests

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/patchbay-host/patchbay/internal/base/pattern"
	"github.com/santhosh-tekuri/jsonschema/v5"
)

// Checking runs outside the sandbox. It ends by its deadline, but what plainly
// costs too much is refused beforehand. A few references that each use the next
// twice take exponential time, and a long allOf applies to every item of a list.

func errTooManyParts(nodes int) error {
	return fmt.Errorf("with each $ref written out, the schema has more than %d parts; simplify it", nodes)
}

// load is the most work that a schema does on any one value.
type load struct {
	here   int // on the value that it is applied to
	below  int // on one inside that
	listed int // on one inside a list or map, of which there may be any number
}

// bytesPerStep is how much of a string a check gets through in one step.
const bytesPerStep = 1024

func (l load) steps(values, bytes int) int {
	return l.listed*values + max(l.here, l.below)*(bytes/bytesPerStep)
}

// weight is what a whole schema costs.
type weight struct {
	load
	recursive bool
	// patternSizes has what each of Go's patterns costs for a byte.
	patternSizes map[*regexp.Regexp]int
	standIns     standIns
}

func weigh(schema *jsonschema.Schema, words standIns, nodes int) (whole weight, err error) {
	all, recursive := reach(schema)
	whole = weight{recursive: recursive, patternSizes: map[*regexp.Regexp]int{}, standIns: words}
	for _, s := range all {
		if s.RecursiveRef != nil || s.DynamicRef != nil {
			return whole, errDynamicRef
		}
		for _, p := range append(slices.Collect(maps.Keys(s.PatternProperties)), s.Pattern) {
			if p != nil {
				whole.patternSizes[p] = pattern.Size(p.String())
			}
		}
	}
	if recursive {
		whole.load, err = recursiveLoad(all, nodes)
		return whole, err
	}
	w := &weigher{nodes: nodes}
	whole.load = w.visit(schema)
	if w.nodes < 0 {
		return whole, errTooManyParts(nodes)
	}
	return whole, nil
}

// weigher follows every reference, for as long as nodes last.
type weigher struct{ nodes int }

func (w *weigher) visit(s *jsonschema.Schema) (l load) {
	if s == nil {
		return l
	}
	if w.nodes--; w.nodes < 0 {
		return l
	}
	// Each of these has a value to itself, so only the heaviest counts.
	for _, child := range namedParts(s) {
		c := w.visit(child)
		l.below, l.listed = max(l.below, c.here, c.below), max(l.listed, c.listed)
	}
	for _, child := range listedParts(s) {
		c := w.visit(child)
		l.below, l.listed = l.below+max(c.here, c.below), l.listed+max(c.here, c.below)
	}
	l.here = 1 + ownWeight(s)/32
	for _, child := range sameValue(s) {
		c := w.visit(child)
		l.here, l.below, l.listed = l.here+c.here, l.below+c.below, l.listed+c.listed
	}
	return l
}

// namedParts returns the parts of s that each apply to one member or item.
func namedParts(s *jsonschema.Schema) []*jsonschema.Schema {
	tuple, _ := s.Items.([]*jsonschema.Schema)
	return slices.Concat(tuple, s.PrefixItems, slices.Collect(maps.Values(s.Properties)))
}

// listedParts returns those that may apply to any number of them.
func listedParts(s *jsonschema.Schema) []*jsonschema.Schema {
	return appendSchemas(nil, appendValues([]any{
		s.Items, s.AdditionalItems, s.Items2020, s.Contains, s.UnevaluatedItems,
		s.PropertyNames, s.AdditionalProperties, s.UnevaluatedProperties, s.ContentSchema,
	}, s.PatternProperties)...)
}

// sameValue returns the parts of s that apply to the value which s applies to.
func sameValue(s *jsonschema.Schema) []*jsonschema.Schema {
	keywords := appendValues(appendValues([]any{s.Ref, s.Not, s.If, s.Then, s.Else}, s.DependentSchemas), s.Dependencies)
	return appendSchemas(slices.Concat(s.AllOf, s.AnyOf, s.OneOf), keywords...)
}

// ownWeight is the size of the keywords that take time in proportion to it.
func ownWeight(s *jsonschema.Schema) int {
	weight := len(s.Enum) + len(s.Required) + len(s.Properties) + len(s.DependentRequired)
	if s.Pattern != nil {
		weight += len(s.Pattern.String())
	}
	return weight
}

func appendValues[K comparable, V any](parts []any, m map[K]V) []any {
	for _, value := range m {
		parts = append(parts, value)
	}
	return parts
}
