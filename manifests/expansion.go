package manifests

import (
	"errors"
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

var errRecursiveSchema = errors.New("a schema may not refer to itself; describe the nested part as {}")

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
	patternSizes map[*regexp.Regexp]int
}

// weigher follows every reference, for as long as nodes last.
type weigher struct {
	nodes int
	open  map[*jsonschema.Schema]bool
	err   error

	patternSizes map[*regexp.Regexp]int
}

func weigh(schema *jsonschema.Schema, nodes int) (weight, error) {
	w := &weigher{nodes: nodes, open: map[*jsonschema.Schema]bool{}, patternSizes: map[*regexp.Regexp]int{}}
	whole := weight{w.visit(schema), w.patternSizes}
	if w.nodes < 0 {
		return whole, fmt.Errorf("with each $ref written out, the schema has more than %d parts; simplify it", nodes)
	}
	return whole, w.err
}

func (w *weigher) visit(part any) (l load) {
	s, _ := part.(*jsonschema.Schema)
	if s == nil || w.err != nil {
		return l
	}
	if w.open[s] || s.RecursiveRef != nil || s.DynamicRef != nil {
		w.err = errRecursiveSchema
		return l
	}
	if w.nodes--; w.nodes < 0 {
		return l
	}
	w.open[s] = true
	defer delete(w.open, s)
	for _, p := range append(slices.Collect(maps.Keys(s.PatternProperties)), s.Pattern) {
		if p != nil && w.patternSizes[p] == 0 {
			w.patternSizes[p] = pattern.Size(p.String())
		}
	}

	tuple, _ := s.Items.([]*jsonschema.Schema)
	// Each of these has a value to itself, so only the heaviest counts.
	for _, child := range slices.Concat(tuple, s.PrefixItems, slices.Collect(maps.Values(s.Properties))) {
		c := w.visit(child)
		l.below, l.listed = max(l.below, c.here, c.below), max(l.listed, c.listed)
	}
	for _, child := range appendValues([]any{
		s.Items, s.AdditionalItems, s.Items2020, s.Contains, s.UnevaluatedItems,
		s.PropertyNames, s.AdditionalProperties, s.UnevaluatedProperties, s.ContentSchema,
	}, s.PatternProperties) {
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
