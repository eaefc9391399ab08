package manifests

import (
	"errors"
	"fmt"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

var errRecursiveSchema = errors.New("a schema may not refer to itself; describe the nested part as {}")

// checkExpansion bounds what validating against a plugin's schema can cost.
// That runs outside the sandbox, and a few references that each use the next
// twice take exponential time.
func (s *Schema) checkExpansion(limit int) error {
	nodes, open := 0, map[*jsonschema.Schema]bool{}
	var visit func(any) error
	visit = func(part any) error {
		node, _ := part.(*jsonschema.Schema)
		switch {
		case node == nil:
			return nil
		case open[node], node.RecursiveRef != nil, node.DynamicRef != nil:
			return errRecursiveSchema
		}
		if nodes++; nodes > limit {
			return fmt.Errorf("with each $ref written out, the schema has more than %d parts; simplify it", limit)
		}
		open[node] = true
		defer delete(open, node)
		for _, child := range subschemas(node) {
			if err := visit(child); err != nil {
				return err
			}
		}
		return nil
	}
	return visit(s.compiled)
}

// subschemas returns the parts of s that may be schemas.
func subschemas(s *jsonschema.Schema) []any {
	parts := []any{
		s.Ref, s.Not, s.If, s.Then, s.Else, s.PropertyNames, s.AdditionalProperties, s.UnevaluatedProperties,
		s.Items, s.AdditionalItems, s.Items2020, s.Contains, s.UnevaluatedItems, s.ContentSchema,
	}
	tuple, _ := s.Items.([]*jsonschema.Schema)
	for _, list := range [][]*jsonschema.Schema{s.AllOf, s.AnyOf, s.OneOf, s.PrefixItems, tuple} {
		for _, part := range list {
			parts = append(parts, part)
		}
	}
	parts = appendValues(parts, s.Properties)
	parts = appendValues(parts, s.PatternProperties)
	parts = appendValues(parts, s.DependentSchemas)
	return appendValues(parts, s.Dependencies)
}

func appendValues[K comparable, V any](parts []any, m map[K]V) []any {
	for _, value := range m {
		parts = append(parts, value)
	}
	return parts
}
