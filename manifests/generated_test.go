package manifests

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

// generatedCase is a schema that a real library wrote, with that library's verdicts.
type generatedCase struct {
	Name           string
	Schema         json.RawMessage
	Valid, Invalid []json.RawMessage
}

func generatedCases(t *testing.T) map[string]generatedCase {
	cases := map[string]generatedCase{}
	for _, library := range []string{"zod", "pydantic"} {
		var file struct{ Cases []generatedCase }
		document, err := os.ReadFile("testdata/" + library + ".json")
		if err := errors.Join(err, json.Unmarshal(document, &file)); err != nil {
			t.Fatal(err)
		}
		for _, c := range file.Cases {
			cases[library+" "+c.Name] = c
		}
	}
	return cases
}

func TestSchemasAsZodAndPydanticWriteThem(t *testing.T) {
	for name, c := range generatedCases(t) {
		s := newSchema(t, string(c.Schema))
		if len(c.Valid) == 0 || len(c.Invalid) == 0 {
			t.Errorf("%s lacks a verdict", name)
		}
		for _, document := range c.Valid {
			if err := s.ValidateExact(document); err != nil {
				t.Errorf("%s refuses %.80s: %v", name, document, err)
			}
		}
		for _, document := range c.Invalid {
			if s.ValidateExact(document) == nil {
				t.Errorf("%s accepts %.80s", name, document)
			}
		}
	}
}

// Each level has alternatives that all look at the next, so 3 to the power of 60 ways.
func TestADeepDocumentIsCheckedOnce(t *testing.T) {
	const leaf = `{"op": "n", "value": 1}`
	nested := func(inner string, depth int) []byte {
		return []byte(strings.Repeat(`{"op": "add", "right": `+leaf+`, "left": `, depth) + inner + strings.Repeat("}", depth))
	}
	for _, name := range []string{"zod expression", "pydantic expression"} {
		s := newSchema(t, string(generatedCases(t)[name].Schema))
		check := func(document []byte) error { return s.ValidateExactContext(&endsLater{t.Context(), 1000}, document) }
		if err := check(nested(leaf, 60)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if err := check(nested(`{"op": "n"}`, 60)); err == nil || !strings.HasPrefix(err.Error(), "left.left.") {
			t.Errorf("%s, with a fault: %v", name, err)
		}
		if err := check(nested(leaf, 70)); err == nil || !strings.Contains(err.Error(), "64") {
			t.Errorf("%s, past jsonDepth: %v", name, err)
		}
	}
}

func TestVerdictsAndRefusalsNameTheirCause(t *testing.T) {
	var chain strings.Builder
	for i := range 400 {
		fmt.Fprintf(&chain, `"%d": {"$ref": "#/$defs/%d"},`, i, i+1)
	}
	text := func(part string, n int) string { return `"` + strings.Repeat(part, n) + `"` }
	for _, c := range []struct{ schema, document, want string }{
		{`{"properties": {"a": {"enum": []}}}`, `{"a": null}`, "a: not allowed"},
		{`{"not": {"enum": []}}`, `1`, "<nil>"},

		{`{"pattern": "^(?!a)"}`, `"a"`, "does not match pattern '^(?!a)'"},
		{`{"pattern": "^\\s$"}`, `"\u00a0"`, "does not match"}, // Go reads it, so it means what it does in Go
		{`{"pattern": "^(a+)+$"}`, `"` + strings.Repeat("a", 1000) + `!"`, "does not match"},
		{`{"const": {"pattern": "(?=a)"}, "pattern": "(?=a)"}`, `{"pattern": "(?=a)"}`, "<nil>"},
		{`{"properties": {"const": {"pattern": "(?=a)"}}}`, `{"const": "b"}`, "const: does not match"},
		{`{"patternProperties": {"(?=a)": {"type": 1}}}`, `{}`, "patternProperties.(?=a).type"},
		{`{"pattern": "(?=a"}`, `""`, "'(?=a' is not valid 'regex'"},
		{`{"pattern": "(?=a))(b"}`, `""`, "is not valid 'regex'"},
		{`{"pattern": "(?=\\p{L})\\_"}`, `""`, "is not valid 'regex'"},
		{`{"pattern": "^(?:(?=(a)*\\1)a)*$"}`, `""`, "is too complex"},
		{`{"pattern": "(?=a)` + strings.Repeat("(", 5000) + strings.Repeat(")*", 5000) + `"}`, `""`, "is too complex"},
		{`{"not": {"pattern": "^(?=a)(a+)+$"}}`, `"` + strings.Repeat("a", 100) + `!"`, "takes too much to check against the pattern"},
		{`{"pattern": "^(?=a)(?:ab|ba)*$"}`, text("ab", 1<<20), "takes too much to check against the pattern"},
		{`{"pattern": "^(?=a)[ab]*$"}`, text("ab", 1<<20), "<nil>"},

		{`{"$ref": "#"}`, `1`, "only for a part of its value"},
		{`{"items": {"$ref": "#/$defs/a"}, "$defs": {"a": {"not": {"$ref": "#/$defs/b"}}, "b": {"anyOf": [{"$ref": "#/$defs/a"}]}}}`, `1`, "only for a part of its value"},
		{`{"properties": {"a": {"$ref": "#/$defs/a"}}, "dependentSchemas": {"a": {"$ref": "#/$defs/a"}}, "$defs": {"a": {"$ref": "#"}}}`, `1`, "only for a part of its value"},
		{`{"$dynamicAnchor": "a", "items": {"$dynamicRef": "#a"}}`, `1`, "write $ref"},
		{`{"properties": {"next": {"$ref": "#"}, "id": {}}}`, `{"next": {"next": {"ID": 1}}}`, `"ID" differs from "id"`},
		{`{"$ref": "#/$defs/0", "$defs": {` + chain.String() + `"400": {"items": {"$ref": "#"}}}}`, strings.Repeat("[", 60) + strings.Repeat("]", 60), "nested too deeply"},
	} {
		if got := newSchema(t, c.schema).ValidateExact([]byte(c.document)); !strings.Contains(fmt.Sprint(got), c.want) {
			t.Errorf("%.100s: got %v, want %s", c.schema, got, c.want)
		}
	}
}

func TestBacktrackingEndsWithItsContext(t *testing.T) {
	s, document := newSchema(t, `{"pattern": "^(?=a)(a+)+$"}`), []byte(`"`+strings.Repeat("a", 100)+`!"`)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if err := s.ValidateContext(ctx, document); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}
