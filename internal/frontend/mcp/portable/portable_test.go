package portable

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay/registry"
	"github.com/santhosh-tekuri/jsonschema/v5"
)

const limit = 32 << 10

func TestInput(t *testing.T) {
	for name, c := range map[string]struct{ schema, want string }{
		"anything": {`true`, `{"properties":{},"type":"object"}`},
		"plain keywords stay, with their numbers": {
			`{"type":["object","null"],"properties":{"n":{"type":"integer","description":"N.","maximum":9007199254740993,"minimum":-1e999}},"required":["n"],"additionalProperties":false}`,
			`{"additionalProperties":false,"properties":{"n":{"description":"N.","maximum":9007199254740993,"type":"integer"}},"required":["n"],"type":"object"}`,
		},
		"alternatives at the top are merged": {
			`{"oneOf":[{"properties":{"k":{"const":"a"},"x":{"type":"integer"}},"required":["k","x"]},{"properties":{"k":{"const":"b"}},"required":["k"]}]}`,
			`{"description":"Also: {\"anyOf\":[{\"properties\":{\"k\":{\"enum\":[\"a\"]}},\"required\":[\"k\",\"x\"]},{\"properties\":{\"k\":{\"enum\":[\"b\"]}},\"required\":[\"k\"]}]}",` +
				`"properties":{"k":{"anyOf":[{"enum":["a"],"type":"string"},{"enum":["b"],"type":"string"}]},"x":{"type":"integer"}},"required":["k"],"type":"object"}`,
		},
		"references are written out": {
			`{"properties":{"a":{"$ref":"#/$defs/x~1y%20z","description":"Mine."}},"$defs":{"x/y z":{"type":["string","null"],"description":"Theirs."}}}`,
			`{"properties":{"a":{"anyOf":[{"type":"string"},{"type":"null"}],"description":"Mine."}},"type":"object"}`,
		},
		"recursion ends": {
			`{"type":"object","properties":{"next":{"$ref":"#"}}}`,
			`{"properties":{"next":{"description":"Of the same form as the value that holds it.","properties":{},"type":"object"}},"type":"object"}`,
		},
		"the rest is told": {
			`{"properties":{"a":{"type":"array","description":"A pair.","prefixItems":[true,true],"items":false}}}`,
			`{"properties":{"a":{"description":"A pair. Also: {\"prefixItems\":[true,true]}","items":{},"type":"array"}},"type":"object"}`,
		},
		"a name that is refused is told, and stays allowed": {
			`{"properties":{"a b":{"type":"string"}},"required":["a b"],"additionalProperties":false}`,
			`{"description":"Also: {\"properties\":{\"a b\":{\"type\":\"string\"}},\"required\":[\"a b\"]}","properties":{},"type":"object"}`,
		},
	} {
		if got := string(Input(json.RawMessage(c.schema), limit)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestOnlyAnObjectHasAnOutputSchema(t *testing.T) {
	for schema, want := range map[string]string{
		``: ``, `{}`: ``, `{"type":"array"}`: ``, `{"type":["object","null"]}`: ``,
		`{"$ref":"#/$defs/a","$defs":{"a":{"type":"object","additionalProperties":false}}}`: `{"properties":{},"type":"object"}`,
	} {
		if got := string(Output(json.RawMessage(schema), limit)); got != want {
			t.Errorf("%s became %s, want %s", schema, got, want)
		}
	}
}

func TestASchemaThatReferencesMultiplyLosesItsDeepestLevels(t *testing.T) {
	properties, definitions := keywords{}, keywords{}
	for i := range 20 {
		properties[fmt.Sprint("p", i)] = keywords{"$ref": fmt.Sprint("#/$defs/", i)}
		definitions[fmt.Sprint(i)] = keywords{"type": "object", "properties": properties}
	}
	got := string(Input(registry.MustEncode(keywords{"properties": properties, "$defs": definitions}), limit))
	if len(got) > limit || !strings.Contains(got, `"p9":{"properties":{"p0":`) {
		t.Errorf("got %d bytes: %.300s", len(got), got)
	}
}

// generator makes small schemas and values over few names, so that many values are valid.
type generator struct{ *rand.Rand }

func (g generator) pick(choices ...any) any { return choices[g.IntN(len(choices))] }

func (g generator) schema(depth int) any {
	if depth == 0 {
		return g.pick(true, false, keywords{"type": "string"}, keywords{"type": "integer"}, keywords{"const": "a"}, keywords{"$ref": "#/$defs/d"})
	}
	one := func() any { return g.schema(g.IntN(depth)) }
	two := func() any { return []any{one(), one()} }
	makers := []struct {
		keyword string
		make    func() any
	}{
		{"type", func() any { return g.pick("object", "array", []any{"object", "string"}, []any{"array", "integer"}) }},
		{"properties", func() any { return keywords{"a": one(), "constructor": one()} }},
		{"patternProperties", func() any { return keywords{"^b": one()} }},
		{"required", func() any { return []any{g.pick("a", "b")} }},
		{"enum", func() any { return []any{"a", g.pick("b", 1, keywords{})} }},
		{"additionalProperties", one}, {"items", one}, {"not", one},
		{"prefixItems", two}, {"allOf", two}, {"anyOf", two}, {"oneOf", two},
	}
	k := keywords{}
	for range 3 {
		maker := makers[g.IntN(len(makers))]
		k[maker.keyword] = maker.make()
	}
	return k
}

func (g generator) value(depth int) any {
	if depth == 0 {
		return g.pick("a", "b", 1.0, nil, keywords{}, []any{})
	}
	one := func() any { return g.value(g.IntN(depth)) }
	return g.pick(keywords{"a": one()}, keywords{"a": one(), "b": one()}, keywords{"constructor": one()}, []any{one()}, []any{one(), one(), one()})
}

func TestEveryValidAnswerFitsItsListedSchema(t *testing.T) {
	g, valid := generator{rand.New(rand.NewPCG(1, 2))}, 0
	for range 200 {
		definition := keywords{"properties": keywords{"a": g.schema(2)}}
		schema := registry.MustEncode(keywords{"type": "object", "properties": keywords{"v": g.schema(3)}, "$defs": keywords{"d": definition}})
		listed := Output(schema, limit)
		original, loose := jsonschema.MustCompileString("original", string(schema)), jsonschema.MustCompileString("listed", string(listed))
		for range 30 {
			answer := keywords{"v": g.value(g.IntN(3))}
			if original.Validate(answer) != nil {
				continue
			}
			valid++
			if err := loose.Validate(answer); err != nil {
				t.Fatalf("%v fits %s\nbut not %s", answer, schema, listed)
			}
		}
	}
	if valid < 500 {
		t.Errorf("only %d answers were valid", valid)
	}
}
