package console

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/catalogue/shape"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

// A form's fields are named by their paths in an operation's input, such as
// "settings.hour", and the schema says what their text means.

// wholeInput names the field that holds all of an input, as JSON.
const wholeInput = "$"

func inputOf(schema *manifests.Schema, form url.Values) (json.RawMessage, error) {
	if whole := strings.TrimSpace(form.Get(wholeInput)); whole != "" {
		return json.RawMessage(whole), nil
	}
	members, err := membersOf(shape.Of(schema.JSON()), "", form)
	if err != nil {
		return nil, err
	}
	return registry.Encode(members)
}

func membersOf(s *shape.Shape, prefix string, form url.Values) (object, error) {
	members := object{}
	for _, p := range s.Properties {
		value, err := valueOf(p.Shape, prefix+p.Name, form)
		switch {
		case err != nil:
			return nil, err
		case value != nil:
			members[p.Name] = value
		case p.Required && p.Type == "string" && form.Has(prefix+p.Name):
			members[p.Name] = ""
		}
	}
	if s.Values != nil && s.Values.Type == "string" {
		for name := range form {
			if key, ok := strings.CutPrefix(name, prefix); ok && name != wholeInput && !belongsToProperty(key, s) {
				members[key] = form.Get(name)
			}
		}
	}
	return members, nil
}

// belongsToProperty reports whether a field is a declared member, or its mark.
func belongsToProperty(key string, s *shape.Shape) bool {
	return slices.ContainsFunc(s.Properties, func(p shape.Property) bool { return p.Name == strings.TrimSuffix(key, jsonMark) })
}

// valueOf returns nil for a value that the form leaves out.
func valueOf(s *shape.Shape, name string, form url.Values) (any, error) {
	texts := slices.DeleteFunc(slices.Clone(form[name]), func(text string) bool { return text == "" })
	switch {
	case len(texts) == 0 && s.Type == "object":
		if members, err := membersOf(s, name+".", form); err != nil || len(members) > 0 {
			return members, err
		}
		return nil, nil
	case len(texts) == 0 && s.Items != nil: // a list of one object
		if item, err := valueOf(s.Items, name, form); err != nil || item != nil {
			return []any{item}, err
		}
		return nil, nil
	case len(texts) == 0:
		return nil, nil
	case s.Items != nil && s.Items.Type == "string" && !form.Has(name+jsonMark):
		return texts, nil
	}
	// The last one stands, so that a checkbox can follow a hidden "false".
	text := texts[len(texts)-1]
	if s.Type == "string" {
		return strings.ReplaceAll(text, "\r\n", "\n"), nil // browsers send line ends as CRLF
	}
	if !json.Valid([]byte(text)) {
		return nil, abi.Errorf(abi.InvalidInput, "%s: %.60q is not %s", name, text, kindOf(s))
	}
	return json.RawMessage(text), nil
}

// jsonMark, after a list's name, names a field that says the list is written
// as JSON and not as one field for each item.
const jsonMark = ":json"

func kindOf(s *shape.Shape) string {
	if s.Type == "integer" || s.Type == "number" {
		return "a number"
	}
	return "JSON"
}

// field is one control of a form that is built from a schema.
type field struct {
	shape.Property
	// Control is "text", "number", "select" or "json".
	Control string
	Options []string
}

func fieldsOf(schema *manifests.Schema) (fields []field) {
	for _, p := range shape.Of(schema.JSON()).Properties {
		f := field{Property: p, Control: "json"}
		switch {
		case p.Type == "boolean":
			f.Control, f.Options = "select", []string{"true", "false"}
		case len(p.Enum) > 0:
			f.Control = "select"
			for _, option := range p.Enum {
				if p.Type != "string" {
					option = string(registry.MustEncode(option))
				}
				f.Options = append(f.Options, fmt.Sprint(option))
			}
		case p.Type == "string":
			f.Control = "text"
		case p.Type == "integer", p.Type == "number":
			f.Control = "number"
		}
		fields = append(fields, f)
	}
	return fields
}
