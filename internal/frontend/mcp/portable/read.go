package portable

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/registry"
)

// boundsOf has, for each type, the bounds that are kept as keywords.
var boundsOf = map[string][]string{
	"integer": {"minimum", "maximum"},
	"number":  {"minimum", "maximum"},
	"string":  {"minLength", "maxLength"},
	"array":   {"minItems", "maxItems"},
}

// remarked are the keywords that are only told to a model.
var remarked = []string{
	"default", "format", "pattern", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
	"prefixItems", "contains", "minContains", "maxContains", "uniqueItems",
	"patternProperties", "propertyNames", "minProperties", "maxProperties", "dependentRequired", "dependentSchemas", "dependencies",
	"not", "if", "then", "else",
}

// reader turns a valid schema of any draft into a shape.
type reader struct {
	root keywords
	// draft is 4, 6 or 7, or 0 for a later one.
	draft int
	// following has the references that are being read, so that a recursive one ends.
	following []string
	// room is about how many more bytes may be read. It bounds the work, which
	// references multiply, and is negative once overspent.
	room int
}

var numberedDraft = regexp.MustCompile(`/draft-0(\d)/`)

func newReader(document any, room int) *reader {
	r := &reader{room: room, following: []string{"#"}}
	r.root, _ = document.(keywords)
	dialect, _ := r.root["$schema"].(string)
	if found := numberedDraft.FindStringSubmatch(dialect); found != nil {
		r.draft, _ = strconv.Atoi(found[1])
	}
	return r
}

// read describes depth levels of values. References start from base.
func (r *reader) read(schema any, base keywords, depth int) *shape {
	r.room--
	k, isObject := schema.(keywords)
	if !isObject || depth == 0 || r.room < 0 {
		return &shape{}
	}
	if id, _ := k["$id"].(string); id != "" && !strings.HasPrefix(id, "#") {
		base = k
	}
	reference, refers := k["$ref"].(string)
	if refers && r.draft != 0 { // these drafts ignore what stands beside a reference
		k = keywords{"description": k["description"]}
	}

	s := r.readScalars(k)
	r.readObject(s, k, base, depth)
	r.readArray(s, k, base, depth)
	alternatives := list(k["oneOf"])
	if alternatives == nil {
		alternatives = list(k["anyOf"])
	}
	for _, alternative := range alternatives {
		s.alternatives = append(s.alternatives, r.read(alternative, base, depth-1))
	}
	if refers {
		s.narrow(r.follow(reference, base, depth))
	}
	for _, part := range list(k["allOf"]) {
		s.narrow(r.read(part, base, depth))
	}
	return s
}

func (r *reader) readScalars(k keywords) *shape {
	s := &shape{types: stringsIn(k["type"]), bounds: keywords{}, remarks: keywords{}}
	description, _ := k["description"].(string)
	title, _ := k["title"].(string)
	s.description = text.Abridge(cmp.Or(description, title), textBytes)
	if name, single := k["type"].(string); single {
		s.types = []string{name}
	}
	for _, names := range boundsOf {
		for _, name := range names {
			if isFinite(k[name]) {
				s.bounds[name] = k[name]
			}
		}
	}
	for _, name := range remarked {
		if value, present := k[name]; present {
			s.remarks[name] = value
		}
	}

	values := list(k["enum"])
	if constant, present := k["const"]; present && r.draft != 4 {
		values = []any{constant}
	}
	if texts := stringsIn(values); len(texts) == len(values) && size(texts) <= textBytes {
		s.enum = texts
	} else {
		s.remarks["enum"] = values
	}
	if s.types == nil {
		s.types = typesOf(values)
	}
	r.room -= len(s.description) + size(s.enum) + min(size(s.remarks), remarkBytes)
	return s
}

func size(value any) int { return len(registry.MustEncode(value)) }

func (r *reader) readObject(s *shape, k, base keywords, depth int) {
	s.required = stringsIn(k["required"])
	r.room -= len(s.required)
	s.properties = map[string]*shape{}
	properties, _ := k["properties"].(keywords)
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if properties[name] != false {
			s.properties[name] = r.read(properties[name], base, depth-1)
		}
	}
	switch others := k["additionalProperties"]; {
	case k["patternProperties"] != nil: // without those, it would apply to too many
	case others == false:
		s.closed = true
	case others != nil:
		s.others = r.read(others, base, depth-1)
	}
}

// readArray leaves the items of a tuple open, since "items" describes only its tail.
func (r *reader) readArray(s *shape, k, base keywords, depth int) {
	if tuple := list(k["items"]); tuple != nil {
		s.remarks["prefixItems"] = tuple
	} else if k["items"] != nil && k["prefixItems"] == nil {
		s.items = r.read(k["items"], base, depth-1)
	}
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// follow reads what a JSON pointer refers to. Any other reference takes anything.
func (r *reader) follow(reference string, base keywords, depth int) *shape {
	pointer, err := url.PathUnescape(reference)
	steps := strings.Split(pointer, "/")
	if err != nil || steps[0] != "#" {
		return &shape{}
	}
	var target any = base
	for _, step := range steps[1:] {
		target = child(target, pointerEscapes.Replace(step))
	}
	if slices.Contains(r.following, reference) {
		k, _ := target.(keywords)
		return &shape{types: r.readScalars(k).types, description: "Of the same form as the value that holds it."}
	}
	r.following = append(r.following, reference)
	defer func() { r.following = r.following[:len(r.following)-1] }()
	return r.read(target, base, depth)
}

func child(parent any, step string) any {
	if members, isObject := parent.(keywords); isObject {
		return members[step]
	}
	items := list(parent)
	if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(items) {
		return items[i]
	}
	return nil
}

func list(value any) []any {
	items, _ := value.([]any)
	return items
}

func stringsIn(value any) (texts []string) {
	for _, item := range list(value) {
		if s, isString := item.(string); isString {
			texts = append(texts, s)
		}
	}
	return texts
}

// isFinite reports whether value is a number that clients can hold.
func isFinite(value any) bool {
	number, _ := value.(json.Number)
	_, err := number.Float64()
	return err == nil
}

func typesOf(values []any) (types []string) {
	for _, value := range values {
		if name := typeOf(value); !slices.Contains(types, name) {
			types = append(types, name)
		}
	}
	return types
}

func typeOf(value any) string {
	switch value.(type) {
	case string:
		return "string"
	case json.Number:
		return "number"
	case bool:
		return "boolean"
	case []any:
		return "array"
	case keywords:
		return "object"
	}
	return "null"
}
