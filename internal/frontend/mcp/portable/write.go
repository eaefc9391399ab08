package portable

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/registry"
)

// inherited are names that every JavaScript object has, so that Ajv checks them
// against a property's schema even where the value lacks that property.
var inherited = []string{
	"constructor", "hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable", "toLocaleString", "toString", "valueOf",
	"__proto__", "__defineGetter__", "__defineSetter__", "__lookupGetter__", "__lookupSetter__",
}

func anyName(string) bool { return true }

// writer turns a shape into a schema.
type writer struct {
	// forModel adds what helps a model to write a value: bounds and descriptions.
	forModel bool
}

// write lists only the properties whose names are usable.
func (w writer) write(s *shape, usable func(name string) bool) keywords {
	remarks := combined(s.remarks, nil)
	if s.types == nil {
		maps.Copy(remarks, s.bounds)
	}
	k := keywords{}
	switch {
	case s.types != nil:
		var choices []keywords
		for _, name := range s.types {
			choices = append(choices, w.writeAs(name, s, usable, remarks))
		}
		k = anyOf(choices)
	case len(s.properties) > 0 || len(s.required) > 0:
		w.writeObject(k, s, usable, remarks)
	case s.items != nil:
		k["items"] = w.write(s.items, anyName)
	}
	if len(k) == 0 {
		k = anyOf(w.writeEach(s.alternatives))
	} else if s.alternatives != nil {
		remarks["anyOf"] = outlines(s.alternatives)
	}
	if w.forModel {
		describe(k, s.description, remarks)
	}
	return k
}

func anyOf(choices []keywords) keywords {
	switch len(choices) {
	case 0:
		return keywords{}
	case 1:
		return choices[0]
	}
	return keywords{"anyOf": choices}
}

func describe(k keywords, description string, remarks keywords) {
	ofOnlyChoice, _ := k["description"].(string)
	parts := []string{description, ofOnlyChoice}
	if len(remarks) > 0 {
		parts = append(parts, "Also: "+text.Abridge(string(registry.MustEncode(remarks)), remarkBytes))
	}
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	if len(parts) > 0 {
		k["description"] = strings.Join(parts, " ")
	}
}

// outlines says what tells alternatives apart, for a model to read.
func outlines(alternatives []*shape) (written []keywords) {
	for _, s := range alternatives {
		k := combined(s.bounds, s.remarks)
		if s.enum != nil {
			k["enum"] = s.enum
		}
		if s.required != nil {
			k["required"] = s.required
		}
		if s.alternatives != nil {
			k["anyOf"] = outlines(s.alternatives)
		}
		properties := keywords{}
		for name, property := range s.properties {
			if property.enum != nil {
				properties[name] = keywords{"enum": property.enum}
			} else if !slices.Contains(s.required, name) {
				properties[name] = keywords{}
			}
		}
		if len(properties) > 0 {
			k["properties"] = properties
		}
		written = append(written, k)
	}
	return written
}

// writeEach leaves out repetitions.
func (w writer) writeEach(shapes []*shape) (written []keywords) {
	seen := map[string]bool{}
	for _, s := range shapes {
		k := w.write(s, anyName)
		if encoded := string(registry.MustEncode(k)); !seen[encoded] {
			seen[encoded] = true
			written = append(written, k)
		}
	}
	return written
}

// writeAs writes what a shape demands of one type, and adds to remarks what it cannot.
func (w writer) writeAs(name string, s *shape, usable func(string) bool, remarks keywords) keywords {
	k := keywords{"type": name}
	for _, bound := range boundsOf[name] {
		if value, present := s.bounds[bound]; present && w.forModel {
			k[bound] = value
		}
	}
	switch {
	case name == "string" && s.enum != nil:
		k["enum"] = s.enum
	case name == "array":
		k["items"] = w.write(cmp.Or(s.items, &shape{}), anyName)
	case name == "object":
		w.writeObject(k, s, usable, remarks)
	}
	return k
}

func (w writer) writeObject(k keywords, s *shape, usable func(string) bool, remarks keywords) {
	if w.forModel {
		s = s.flattened()
	}
	all := map[string]*shape{}
	for _, name := range s.required {
		all[name] = &shape{}
	}
	maps.Copy(all, s.properties)

	properties, unusable := keywords{}, keywords{}
	var required, requiredUnusable []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		into, requiredInto := properties, &required
		if !usable(name) || slices.Contains(inherited, name) {
			into, requiredInto = unusable, &requiredUnusable
		}
		into[name] = w.write(all[name], anyName)
		if slices.Contains(s.required, name) {
			*requiredInto = append(*requiredInto, name)
		}
	}
	k["properties"] = properties
	if required != nil {
		k["required"] = required
	}
	if requiredUnusable != nil {
		remarks["required"] = requiredUnusable
	}
	switch {
	case len(unusable) > 0:
		remarks["properties"] = unusable
	case !w.forModel:
	case s.closed:
		k["additionalProperties"] = false
	case s.others != nil:
		k["additionalProperties"] = w.write(s.others, anyName)
	}
}
