package manifests

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

func newSchema(t testing.TB, source string) *Schema {
	t.Helper()
	document, err := os.ReadFile("../capabilities.json")
	if err != nil {
		t.Fatal(err)
	}
	c, err := ParseCatalogue(document)
	if err != nil {
		t.Fatal(err)
	}
	return &Schema{source: []byte(source), owner: c}
}

// generator makes schemas and values from few parts, so that they often meet.
type generator struct{ *rand.Rand }

func (g generator) pick(choices ...any) any { return choices[g.IntN(len(choices))] }
func (g generator) key() string             { return g.pick("a", "b", "ab", "", "(", "x/~ '\"é").(string) }

func (g generator) number() any {
	return json.Number(g.pick("0", "1", "1.0", "-1", "2", "2.5", "1e1", "10", "9007199254740993").(string))
}

func (g generator) list(make func() any) []any {
	list := []any{}
	for range g.IntN(4) {
		list = append(list, make())
	}
	return list
}

func (g generator) object(make func() any) map[string]any {
	object := map[string]any{}
	for range g.IntN(4) {
		object[g.key()] = make()
	}
	return object
}

func (g generator) value(depth int) any {
	inner := func() any { return g.value(depth - 1) }
	switch kind := g.IntN(6); {
	case kind < 2 && depth > 0:
		return g.object(inner)
	case kind < 4 && depth > 0:
		return g.list(inner)
	}
	return g.pick(nil, true, false, g.number(), g.number(), g.key(), g.pick("P1D", "a@b.c", "(", "e30=", "[1]", "1"))
}

func (g generator) schema(depth int) any {
	if depth < 0 {
		return g.pick(true, false, map[string]any{}, map[string]any{"type": g.pick("string", "integer", "object")})
	}
	inner := func() any { return g.schema(depth - 1 - g.IntN(2)) }
	keys := func() any { return g.list(func() any { return g.key() }) }
	value := func() any { return g.value(g.IntN(2)) }
	kinds := []struct {
		keywords string
		make     func() any
	}{
		{"not if then else items contains propertyNames additionalProperties additionalItems unevaluatedProperties unevaluatedItems contentSchema", inner},
		{"allOf anyOf oneOf prefixItems items", func() any { return append(g.list(inner), inner()) }},
		{"properties patternProperties dependentSchemas dependencies", func() any { return g.object(inner) }},
		{"dependentRequired dependencies", func() any { return g.object(keys) }},
		{"required", keys},
		{"minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains", func() any { return g.IntN(3) }},
		{"minimum maximum exclusiveMinimum exclusiveMaximum multipleOf", g.number},
		{"type", func() any {
			return g.pick("object", "array", "number", "integer", []string{"null", "boolean", "string"})
		}},
		{"const", value},
		{"enum", func() any { return append(g.list(value), value()) }}, // the library ignores an empty one
		{"uniqueItems regexProperties", func() any { return true }},
		{"pattern", func() any { return g.pick("^a", "b$", `\d`) }},
		{"format", func() any { return g.pick("duration", "email", "regex", "unheard-of") }},
		{"contentEncoding", func() any { return g.pick("base64", "7bit") }},
		{"contentMediaType", func() any { return g.pick("application/json", "text/plain") }},
		{"$ref", func() any { return g.pick("#/definitions/shared", "#") }},
	}
	schema := map[string]any{}
	for range 1 + g.IntN(5) {
		kind := kinds[min(g.IntN(len(kinds)), g.IntN(len(kinds)+4))]
		keywords := strings.Fields(kind.keywords)
		for range 1 + g.IntN(len(keywords)/3+1) {
			schema[keywords[g.IntN(len(keywords))]] = kind.make()
		}
	}
	if _, isTuple := schema["items"].([]any); isTuple {
		schema["additionalItems"] = inner()
	}
	return schema
}

func TestCheckingAgreesWithTheLibrary(t *testing.T) {
	owner := newSchema(t, "").owner
	g := generator{rand.New(rand.NewPCG(1, 2))}
	verdicts := map[bool]int{}
	for range 3000 {
		root := g.schema(g.IntN(3)).(map[string]any)
		root["definitions"] = map[string]any{"shared": g.schema(0)}
		root["$schema"] = g.pick(jsonschema.Draft4, jsonschema.Draft6, jsonschema.Draft7, jsonschema.Draft2019, jsonschema.Draft2020).(*jsonschema.Draft).URL()
		source, _ := json.Marshal(root)
		s := &Schema{source: source, owner: owner}
		if s.Compile() != nil || s.weigh() != nil {
			continue
		}
		for range 40 {
			value := g.value(g.IntN(3))
			document, _ := json.Marshal(value)
			want := s.compiled.Validate(value)
			if invalid, ok := errors.AsType[*jsonschema.ValidationError](want); ok {
				want = describe(invalid)
			}
			if got := s.Validate(document); fmt.Sprint(got) != fmt.Sprint(want) {
				t.Fatalf("%s\n%s\n got %v\nwant %v", source, document, got, want)
			}
			verdicts[want == nil]++
		}
	}
	if verdicts[true] < 10_000 || verdicts[false] < 10_000 {
		t.Errorf("too few were valid, or invalid: %v", verdicts)
	}
}

func repeated(part string, n int) string { return strings.Repeat(part+",", n-1) + part }

func numbered(format string, n int) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(parts, ",")
}

// endsLater is a context that has ended by the time it has been asked so often.
type endsLater struct {
	context.Context
	polls int
}

func (c *endsLater) Err() error {
	c.polls--
	if c.polls < 0 {
		return context.DeadlineExceeded
	}
	return nil
}

// Each of these is within schemaSteps, and is slow.
func slowChecks() map[string][2]string {
	const pattern = `"[\\w .]{1,1000}@example\\.com"`
	long := `"` + strings.Repeat("a", 2<<20) + `"`
	const draft7 = `"$schema": "http://json-schema.org/draft-07/schema#"`
	return map[string][2]string{
		"pattern":            {`{"pattern": ` + pattern + `}`, long},
		"many short matches": {`{"items": {"pattern": ` + pattern + `}}`, `[` + repeated(`"`+strings.Repeat("a", 40)+`"`, 100_000) + `]`},
		"patternProperties":  {`{"patternProperties": {` + pattern + `: {}}}`, `{` + long + `: 1}`},
		"propertyNames":      {`{"propertyNames": {"pattern": ` + pattern + `}}`, `{` + long + `: 1}`},
		"spelling":           {`{"if": false, "then": {"patternProperties": {` + pattern + `: {}}}}`, `{` + long + `: 1}`},
		"uniqueItems":        {`{"allOf": [` + repeated(`{"uniqueItems": true}`, 100) + `]}`, `[` + numbered("%de999", 10_000) + `]`},
		"enum":               {`{"items": {"enum": [` + numbered("%de999", 1000) + `]}}`, `[` + repeated("-1e-999", 10_000) + `]`},
		"required":           {`{"items": {"dependentRequired": {"a": [` + numbered(`"%d"`, 10_000) + `]}}}`, `[` + repeated(`{"a": 1}`, 5000) + `]`},
		"unevaluated":        {`{"unevaluatedItems": false, "allOf": [` + repeated(`{"items": true}`, 20) + `]}`, `[` + repeated("0", 19_000) + `]`},
		"faults, far down":   {`{"additionalProperties": {"items": false}}`, `{` + long + `: [` + repeated("0", 19_000) + `]}`},
		"format":             {`{` + draft7 + `, "items": {"format": "regex"}}`, `[` + repeated(`"(?i)[B-𞤀]"`, 10_000) + `]`},
		"content":            {`{` + draft7 + `, "contentMediaType": "application/json", "contentSchema": {}}`, `"[` + repeated("0", 1<<20) + `]"`},
		"many values":        {`{"type": "array"}`, `[` + repeated("0", 1<<20) + `]`},
	}
}

func TestEveryKindOfSlowCheckEndsWithItsContext(t *testing.T) {
	for name, c := range slowChecks() {
		err := newSchema(t, c[0]).ValidateExactContext(&endsLater{t.Context(), 10}, []byte(c[1]))
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestWhatCannotBeInterruptedIsBounded(t *testing.T) {
	for format, value := range map[string]string{
		"duration": "P" + strings.Repeat("1D", 1<<20),
		"regex":    "(?i)" + strings.Repeat("[B-𞤀]", 1000),
	} {
		// Under "not", a fault would let the value through.
		s := newSchema(t, `{"$schema": "http://json-schema.org/draft-07/schema#", "not": {"format": "`+format+`"}}`)
		if err := s.Validate([]byte(`"` + value + `"`)); err == nil || !strings.Contains(err.Error(), "too much to check as a "+format) {
			t.Errorf("%s: got %v", format, err)
		}
	}
}

func TestACheckWithoutADeadlineEndsToo(t *testing.T) {
	c := slowChecks()["pattern"]
	s := newSchema(t, c[0])
	s.owner.Limits["operationBudgetMs"] = Limit{Value: 10}
	if err := s.Validate([]byte(c[1])); err == nil || !strings.Contains(err.Error(), "more than 10ms (operationBudgetMs)") {
		t.Errorf("got %v", err)
	}
}

func TestLargeDocumentsGetTheSameVerdicts(t *testing.T) {
	text, many := strings.Repeat("é", unitsAtOnce), repeated(`{"a": [1, null]}`, valuesAtOnce)
	for _, c := range []struct{ schema, document, want string }{
		{`{"pattern": "^é+\\b!?x$"}`, `"` + text + `x"`, "<nil>"},
		{`{"pattern": "^é+x$"}`, `"` + text + `xx"`, "does not match pattern '^é+x$'"},
		{`{"items": {"const": {"a": [1.0, null]}}}`, `[` + many + `]`, "<nil>"},
		{`{"items": {"required": ["a"]}}`, `[` + many + `, {}]`, "20000: missing properties: 'a'"},
		{`{"type": "array"}`, `[` + many + `, {"b": 1, "b": 2}]`, `the key "b" appears twice; keep one`},
	} {
		if got := newSchema(t, c.schema).ValidateExact([]byte(c.document)); fmt.Sprint(got) != c.want {
			t.Errorf("%s: got %v, want %s", c.schema, got, c.want)
		}
	}
}
