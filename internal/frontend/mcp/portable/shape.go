package portable

import (
	"cmp"
	"maps"
	"slices"
)

// keywords is a schema that is an object.
type keywords = map[string]any

// shape is some of what a schema demands. Its zero value takes anything.
type shape struct {
	types       []string
	description string
	enum        []string
	// bounds has keywords such as minimum, and remarks those that are only told to a model.
	bounds, remarks keywords

	properties map[string]*shape
	required   []string
	// closed forbids other properties, and others describes them.
	closed bool
	others *shape

	items *shape
	// alternatives, if any, are shapes of which a value has at least one.
	alternatives []*shape
}

// narrow adds the demands of another shape. Where both have one of a kind it
// keeps its own, which can only leave the shape looser than the schema.
func (s *shape) narrow(other *shape) {
	s.description = cmp.Or(s.description, other.description)
	s.closed = s.closed || other.closed
	s.others = cmp.Or(s.others, other.others)
	s.items = cmp.Or(s.items, other.items)
	s.required = append(s.required, other.required...)
	s.bounds = combined(other.bounds, s.bounds)
	s.remarks = combined(other.remarks, s.remarks)
	if s.types == nil {
		s.types = other.types
	}
	if s.enum == nil {
		s.enum = other.enum
	}
	if s.alternatives == nil {
		s.alternatives = other.alternatives
	}
	for name, property := range other.properties {
		if own := s.properties[name]; own != nil {
			own.narrow(property)
		}
	}
	s.properties = combined(other.properties, s.properties)
}

// combined returns a new map with the entries of both. The second wins.
func combined[V any](first, second map[string]V) map[string]V {
	both := map[string]V{}
	maps.Copy(both, first)
	maps.Copy(both, second)
	return both
}

// flattened returns an object's shape with the properties of all its alternatives,
// of which it requires those that each alternative does.
func (s *shape) flattened() *shape {
	flat := *s
	offered := map[string]*shape{}
	var objects []*shape
	for _, alternative := range s.alternatives {
		if alternative.types == nil || slices.Contains(alternative.types, "object") {
			objects = append(objects, alternative.flattened())
		}
	}
	for _, object := range objects {
		for name, property := range object.properties {
			if offered[name] == nil {
				offered[name] = &shape{}
			}
			offered[name].alternatives = append(offered[name].alternatives, property)
		}
	}
	flat.properties = combined(offered, s.properties)
	flat.required = slices.Concat(s.required, requiredByAll(objects))
	return &flat
}

func requiredByAll(objects []*shape) []string {
	if len(objects) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(objects[0].required), func(name string) bool {
		return slices.ContainsFunc(objects, func(object *shape) bool { return !slices.Contains(object.required, name) })
	})
}
