package manifests_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/manifests"
	"golang.org/x/text/encoding/unicode"
)

func with(keys string) string {
	return `{"apiVersion": 1, "id": "p", "version": "1.0.0", "entry": "plugin.wasm", ` + keys + `}`
}

func schema(source string) string {
	return with(`"operations": [{"id": "op", "kind": "once", "inputSchema": ` + source + `}]`)
}

func TestProblemsGiveTheFileThePlaceAndTheFix(t *testing.T) {
	catalogue := guests.Catalogue(t, nil)
	secret := filepath.Join(t.TempDir(), "secret.json")
	if err := os.WriteFile(secret, []byte(`{"const": "hunter2"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	var doubling []string
	for i := range 40 {
		doubling = append(doubling, fmt.Sprintf(`"d%d": {"allOf": [{"$ref": "#/$defs/d%d"}, {"$ref": "#/$defs/d%[2]d"}]}`, i, i+1))
	}
	for document, want := range map[string]string{
		"":                                     `line 1, column 1: unexpected end of JSON input; write plain JSON, without comments or trailing commas`,
		"{\r\n  \"id\": \"é\",,\r\n}":          `line 2, column 13: invalid character ',' looking for beginning of object key string; write plain JSON, without comments or trailing commas`,
		"{\"id\": \"caf\xe9\"}":                `the file is not UTF-8; save it as UTF-8`,
		`[]`:                                   `$: [] does not fit here; write an object in braces`,
		strings.Repeat("[", 1000):              `the JSON is nested more than 64 deep; simplify it`,
		with(`"Hooks": []`):                    `$.Hooks: unknown key "Hooks"; did you mean "hooks"?`,
		with(`"id": "q"`):                      `$.id: the key appears twice; keep one`,
		with(`"hooks": "onJob"`):               `$.hooks: "onJob" does not fit here; write a list in square brackets`,
		with(`"hooks": ["onJob", "onJob"]`):    `$.hooks[1]: "onJob" is listed twice; remove one`,
		with(`"hooks": ["onturninput"]`):       `$.hooks[0]: unknown hook "onturninput"; did you mean "onTurnInput"?`,
		with(`"events": ["boot.clik"]`):        `$.events[0]: unknown event "boot.clik"; did you mean "boot.click"?`,
		with(`"commands": ["caption"]`):        `$.commands[0]: unknown command "caption"; did you mean "caption.show"?`,
		with(`"commands": ["*"]`):              `$.commands[0]: unknown command "*"; did you mean "ui.tap"?`,
		with(`"uses": ["jobs.craete"]`):        `$.uses[0]: unknown operation "jobs.craete"; did you mean "jobs.create"?`,
		with(`"uses": ["board.ack"]`):          `$.uses[0]: "board.ack" is not open to plugins; remove it`,
		with(`"uses": ["patchbay/jobs.list"]`): `$.uses[0]: host operations take no prefix; write "jobs.list"`,
		with(`"hosts": ["https://a.example"]`): `$.hosts[0]: "https://a.example" is not allowed; write a host name such as "api.example.com", without a scheme or a path`,
		with(`"limits": {"memoryMiB": 513}`):   `$.limits.memoryMiB: 513 is out of range; ask for 1 to 512`,
		with(`"limits": {"memory": 1}`):        `$.limits.memory: unknown key "memory"; did you mean "memoryMiB"?`,
		with(`"operations": [{"id": "a"}]`):    `$.operations[0].kind: this is required; write "once" or "stream"`,
		with(`"settings": [{"key": "1st"}]`):   `$.settings[0].key: "1st" is not allowed; write up to 32 letters, digits and underscores, starting with a letter`,

		with(`"homepage": "javascript:alert(1)"`):            `$.homepage: "javascript:alert(1)" is not allowed; ` + homepageAdvice,
		with(`"homepage": "https://a.example@b.example"`):    `$.homepage: "https://a.example@b.example" is not allowed; ` + homepageAdvice,
		with(`"homepage": "https://a.example/\u202e"`):       `$.homepage: "https://a.example/\u202e" is not allowed; ` + homepageAdvice,
		with(`"author": "` + strings.Repeat("a", 201) + `"`): `$.author: this has 201 bytes; shorten it to 200`,

		with(`"operations": [{"id": "a", "kind": "stream", "binding": {"name": "jobs.list"}}]`): `$.operations[0].kind: "jobs.list" is not of this kind; write "once"`,
		with(`"operations": [{"id": "a", "kind": "once", "binding": {"name": "call.start"}}]`):  `$.operations[0].binding.name: "call.start" cannot be bound; remove the binding and answer in the plugin`,

		schema(`{"$ref": "file://` + secret + `"}`): `$.operations[0].inputSchema: invalid JSON Schema: a schema may not refer to another document; copy what it needs into $defs`,
		schema(`{"$ref": "secret.json"}`):           `$.operations[0].inputSchema: invalid JSON Schema: a schema may not refer to another document; copy what it needs into $defs`,
		schema(`{"minimum": "1"}`):                  `$.operations[0].inputSchema: invalid JSON Schema: minimum: expected number, but got string`,
		schema(`{"allOf": [{"$ref":"#"}]}`):         `$.operations[0].inputSchema: invalid JSON Schema: a schema may refer to itself only for a part of its value; move the $ref under properties or items`,

		schema(`{"$ref": "#/$defs/d0", "$defs": {` + strings.Join(doubling, ",") + `, "d40": {}}}`): `$.operations[0].inputSchema: with each $ref written out, the schema has more than 10000 parts; simplify it`,

		`{"apiVersion": 2, "id": "Patchbay", "entry": "../x.wasm"}`: `$.apiVersion: this host runs version 1, not 2; write that, or use a newer patchbay
plugin.json: $.id: "Patchbay" is reserved for the host; choose another id
plugin.json: $.version: this is required; write a version such as "1.0.0"
plugin.json: $.entry: "../x.wasm" lies outside the plugin's folder; write a path inside it`,
	} {
		for range 5 { // the same words every time
			if _, err := catalogue.Parse([]byte(document)); err == nil || err.Error() != "plugin.json: "+want {
				t.Errorf("%.200s\n got %v\nwant plugin.json: %s", document, err, want)
				break
			}
		}
	}
}

const homepageAdvice = `write an http or https address such as "https://example.com/notes", without spaces or a user name`

const full = `{
  "$schema": "anything",
  "apiVersion": 1, "id": "com.example.standup", "version": "1.0.0", "entry": ".\\bin\\Plugin.WASM",
  "name": "Стендап", "hooks": ["onEvent", "onTurnInput"], "events": ["boot.click"], "commands": ["action.*", "ui.tap"],
  "uses": ["log", "jobs.create", "other.plugin/op"], "hosts": ["API.example.com"],
  "operations": [{"id": "jobs", "kind": "once", "binding": {"name": "jobs.list", "version": 1}}, {"id": "feed", "kind": "stream", "timeoutMs": 0}],
  "author": "Ада <ada@example.com>", "license": "MIT OR Apache-2.0", "homepage": "HTTPS://пример.example/@ada?a=1",
  "settings": [{"key": "hour", "default": "9"}]
}
`

func TestAManifestLoadsHoweverItWasSaved(t *testing.T) {
	catalogue := guests.Catalogue(t, nil)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(full)
	for name, document := range map[string]string{"plain": full, "BOM": "\ufeff" + full, "CRLF": strings.ReplaceAll(full, "\n", "\r\n"), "UTF-16": utf16} {
		m, err := catalogue.Read(fstest.MapFS{"plugin.json": {Data: []byte(document)}})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		var grants []string
		for _, c := range catalogue.Capabilities(m) {
			grants = append(grants, string(c.Risk)+" "+c.Grant)
		}
		got := []any{m.Name, m.Entry, m.Limits.MemoryMiB, *m.Operations[0].TimeoutMs, *m.Operations[1].TimeoutMs, m.Settings[0].Label, grants}
		want := []any{"Стендап", "bin/Plugin.WASM", 64, int64(5000), int64(0), "hour", []string{
			"high hook:onTurnInput", "high command:ui.tap",
			"medium jobs.create", "medium other.plugin/op", "medium jobs.list", "medium host:api.example.com",
			"low hook:onEvent", "low event:boot.click", "low command:action.*",
		}}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
	_, err := catalogue.Read(fstest.MapFS{"Plugin.JSON": {Data: []byte(full)}})
	if want := `rename "Plugin.JSON", which differs in letter case`; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestTheCatalogueIsWellFormed(t *testing.T) {
	catalogue := guests.Catalogue(t, nil)
	for _, s := range catalogue.Schemas() {
		if err := s.Compile(); err != nil {
			t.Errorf("%s: %v", s.Source(), err)
		}
	}
	oneOf := func(value any, valid string) bool { return slices.Contains(strings.Fields(valid), fmt.Sprint(value)) }
	for _, op := range catalogue.Operations {
		ok := op.Description != "" && op.Input != nil && op.Output != nil && len(op.Callers) > 0 &&
			oneOf(op.Kind, "once stream") && oneOf(op.Risk, "low medium high") && oneOf(op.Effect, "read plan navigate write cancel")
		for _, caller := range op.Callers {
			ok = ok && oneOf(caller, "plugin client board owner")
		}
		if !ok {
			entry, _ := json.Marshal(op)
			t.Errorf("malformed: %s", entry)
		}
	}
	for name, risk := range map[string]manifests.Risk{
		"jobs.confirm": catalogue.Operation("jobs.confirm").Risk, "onTurnInput": catalogue.Hook("onTurnInput").Risk,
		"task.confirm": catalogue.Command("task.confirm").Risk, "ui.tap": catalogue.Command("ui.tap").Risk,
	} {
		if risk != manifests.High {
			t.Errorf("%s amounts to running code as the owner, but its risk is %s", name, risk)
		}
	}
}

func TestCheckJSON(t *testing.T) {
	for document, want := range map[string]string{
		`{"a": [[1e308, -0.5E-7, true, "]]]]\"[[[[[1e99999"]]}`: "",
		`[[[[1]]]]`:                    "nested more than 3",
		`[1e999999999]`:                "exponent",
		strings.Repeat("9", 1_000_000): "digits",
		`{} {}`:                        "after top-level value",
		"\"\xff\"":                     "not UTF-8",
	} {
		if err := manifests.CheckJSON([]byte(document), 3); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.40s: got %v, want %q", document, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	catalogue := guests.Catalogue(f, nil)
	f.Add([]byte(full))
	f.Add([]byte(schema(`{"type": "object", "properties": {"a": {"pattern": "^a"}}}`)))
	f.Fuzz(func(t *testing.T, document []byte) {
		if m, err := catalogue.Parse(document); err == nil && !manifests.ValidID(m.ID) {
			t.Errorf("accepted the id %q", m.ID)
		} else if err != nil && !strings.HasPrefix(err.Error(), "plugin.json: ") {
			t.Errorf("the error names no file: %v", err)
		}
	})
}

func TestTheCostOfValidatingIsBounded(t *testing.T) {
	list := func(item string, n int) string { return "[" + strings.Repeat(item+",", n-1) + item + "]" }
	for _, c := range []struct {
		schema, document string
		refused          bool
	}{
		{`{"items": {"allOf": ` + list(`{"type": "string"}`, 500) + `}}`, list("0", 1000), true},
		{`{"allOf": ` + list(`{"pattern": "a+b"}`, 1000) + `}`, `"` + strings.Repeat("a", 1<<20) + `"`, true},
		{`{"items": {"properties": {"a": {"type": "integer"}, "b": {"type": "string"}}}}`, list(`{"a": 1, "b": ""}`, 20_000), false},
		{`{"type": "array"}`, list("0", 600_000), false},
	} {
		m, err := guests.Catalogue(t, nil).Parse([]byte(schema(c.schema)))
		if err != nil {
			t.Fatal(err)
		}
		if err := m.Operations[0].InputSchema.Validate([]byte(c.document)); (err != nil) != c.refused || c.refused && !strings.Contains(err.Error(), "too many to check") {
			t.Errorf("%.60s: got %v", c.schema, err)
		}
	}
}
