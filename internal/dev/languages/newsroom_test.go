package languages

import (
	"context"
	"encoding/json"
	"os"
	"testing"

	"github.com/patchbay-host/patchbay"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
)

// awkward has keys, choices and descriptions that no language can take as they are.
const awkward = `{"type": "object", "description": "Ends a comment */ or\na line \\", "properties": {
	"type": {"type": "string", "enum": ["self", "Unknown", "unknown", "2d", "é", "", "a\"b"]},
	"self": {"type": ["integer", "null"], "description": "/* ` + "`" + ` \u202e"},
	"content-type": {"type": "string"}, "contentType": {"type": "string"}, "2fa": {"type": "boolean"}, "名前": {"type": "string"}, "名": {},
	"rows": {"type": "array", "items": {"type": "object", "properties": {"fn": {"type": "number"}}}}}}`

func newsroom(printed *[]string) patchbay.Config {
	const town = `{"type": "object", "properties": {"town": {"type": "string"}}, "required": ["town"]}`
	const deadline = `{"type": "object", "required": ["town"], "additionalProperties": {"type": "integer"},
		"properties": {"town": {"type": "string"}, "late": {"type": "array", "items": {"type": ["string", "null"]}}}}`
	const page = `{"type": "object", "required": ["town"], "properties": {
		"town": {"type": "string"}, "colour": {"type": "boolean"}, "note": {"type": "string"}, "tags": {"type": "array", "items": {"type": "string"}}}}`
	nothing := func(context.Context, string, json.RawMessage) (any, error) { return nil, nil }
	return patchbay.Config{
		CacheDir: guests.CacheDir(),
		Hooks: []patchbay.Hook{
			{Name: "onHeadline", Kind: "rewrite", Description: "Rewrite a headline.", InputSchema: town},
			{Name: "onPublish", Kind: "verdict"},
			{Name: "onDeadline", InputSchema: deadline},
			{Name: "onLabels", InputSchema: `{"type": "object", "additionalProperties": {"type": "string"}}`},
			{Name: "onAwkward", Description: "*/ \\\n\"", InputSchema: awkward},
		},
		Events: []patchbay.Event{{Name: "press.started", Description: "The press\nruns. */ \\"}, {Name: "device.file"}, {Name: "caption.show"}},
		Operations: []patchbay.Operation{
			{
				Name: "weather.get", InputSchema: town, OutputSchema: `{"type": "object", "properties": {"sky": {"type": "string"}}, "required": ["sky"]}`,
				Handle: func(context.Context, string, json.RawMessage) (any, error) {
					return map[string]string{"sky": "rain"}, nil
				},
			},
			{
				Name: "page.print", InputSchema: page, OutputSchema: `{"type": "object"}`,
				Handle: func(_ context.Context, _ string, input json.RawMessage) (any, error) {
					var in struct{ Town string }
					err := json.Unmarshal(input, &in)
					*printed = append(*printed, in.Town)
					return nil, err
				},
			},
			{Name: "start", Handle: nothing},
			{Name: "send.", Handle: nothing},
			{Name: "invoke.with", Handle: nothing},
			{Name: "3d.print", InputSchema: awkward, OutputSchema: awkward, Handle: nothing},
		},
	}
}

// An author writes against an embedder's catalogue alone, and the embedder runs the result.
func TestAnEmbeddersCatalogueServesEveryLanguage(t *testing.T) {
	for lang, guest := range map[string]string{"rust": "guest.rs", "c": "guest.c", "go": "guest.go", "ts": "guest.ts.txt"} {
		t.Run(lang, func(t *testing.T) {
			d := newDesk(t)
			var printed []string
			config := newsroom(&printed)
			catalogue, err := config.Catalogue()
			check(t, err)
			d.write("newsroom.json", string(catalogue))

			d.run("patchbay init desk --catalogue newsroom.json --lang "+lang, "patchbay test --catalogue capabilities.json")
			if lang != "rust" { // which would take as long again
				d.checkLateStart(lang)
			}
			d = d.in("desk")
			d.copy("newsroom/"+guest, sources[lang])
			d.copy("newsroom/newsroom.scenario.json", "tests/basics.scenario.json")
			entry := map[bool]string{true: "plugin.ts", false: "plugin.wasm"}[lang == "ts"]
			d.write("plugin.json", `{"apiVersion": 1, "id": "desk", "version": "1.0.0", "entry": "`+entry+`", "events": ["press.started"],
				"hooks": ["onHeadline", "onPublish", "onDeadline", "onEvent"], "uses": ["weather.get", "page.print"]}`)
			d.run("patchbay test --catalogue capabilities.json", "1 passed, 0 failed")
			d.run("patchbay check --catalogue ../newsroom.json", "hook:onHeadline", "Rewrite a headline.")
			d.lint(lang)

			host, err := patchbay.Open(t.Context(), config)
			check(t, err)
			defer host.Close()
			_, err = host.Load(t.Context(), os.DirFS(d.dir), nil)
			check(t, err)
			oslo := map[string]string{"town": "Oslo"}
			if got, err := host.RunHook(t.Context(), "onHeadline", oslo, "News"); err != nil || got.Text != "News: rain in Oslo" {
				t.Errorf("onHeadline: %+v, %v", got, err)
			}
			if got, err := host.RunHook(t.Context(), "onPublish", oslo, "A rumour"); err != nil || got.Decision != "deny" || got.Reason != "unchecked in Oslo" {
				t.Errorf("onPublish: %+v, %v", got, err)
			}
			_, err = host.RunHook(t.Context(), "onDeadline", oslo, "")
			check(t, err)
			check(t, host.Raise(t.Context(), "press.started", map[string]string{"town": "Lima"}))
			check(t, host.Settle(t.Context()))
			if len(printed) != 2 || printed[0] != "Oslo" || printed[1] != "Lima" {
				t.Errorf("printed %q", printed)
			}
		})
	}
}

// checkLateStart sees that a plugin which began without the catalogue gets the same from build.
func (d desk) checkLateStart(lang string) {
	d.run("patchbay init late --lang " + lang)
	d.run("patchbay build late --catalogue newsroom.json")
	generated := map[string]string{"c": "third_party/patchbay/patchbay.h", "go": "third_party/patchbay/sdk/plugin/bindings_gen.go", "ts": "contracts.d.ts"}
	for _, name := range []string{"capabilities.json", generated[lang]} {
		if d.in("late").read(name) != d.in("desk").read(name) {
			d.t.Errorf("build wrote another %s than init", name)
		}
	}
}
