package js_test

import (
	"maps"
	"testing"

	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/host/js"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
)

func TestFaultsAreNamedAtLoad(t *testing.T) {
	r := onVirtualTime(t)
	for source, says := range map[string]string{
		"\nimport fs from 'node:fs'; fs(); export default {}":        `plugin.js: line 2, column 16: "node:fs" is part of Node, which a plugin does not have; keep values with the capabilities storage.get`,
		"export default {\n  a b }":                                  `plugin.js: line 2, column 5: Expected "}"`,
		"export const a = 1":                                         "plugin.js: there is no default export",
		"export default 1":                                           "the default export is 1; export an object",
		"export default [{}]":                                        "is an array, and plugin.json describes one plugin",
		"\n\nnull.a; export default {}":                              "at <anonymous> (plugin.js:3:",
		"export default { r: /(?<a>x)\\k<b>/ }":                      "SyntaxError",
		"export default { events: 'boot.click' }":                    `"events" in the default export has the wrong type; write a list of strings`,
		"export default { commands: ['caption.shw'] }":               `plugin.js: default export: commands[0]: unknown command "caption.shw"; did you mean "caption.show"?`,
		"await new Promise((r) => setTimeout(r)); export default {}": "the top level awaits something",
	} {
		mentions(t, r.refusal(guests.Script("p", source, nil)), says)
	}
	mentions(t, r.refusal(guests.Script("p", "export default {}", keys{"hooks": []string{"onJob"}, "operations": once("a")})), "the hook onJob", `the operation "a"`)
	mentions(t, r.refusal(guests.Script("p", "export default {}", keys{"limits": keys{"memoryMiB": 1}})), "memoryMiB")
	equal(t, len(r.Host.Plugins()), 0)
}

func TestTheManifestOverrulesTheExport(t *testing.T) {
	r := onVirtualTime(t)
	r.load(guests.Script("p", `await 0; class P { events = ["boot.click"]; commands = ["voice.start"]; onEvent() {} onTurnImput() {} }; export default new P()`, keys{"commands": []string{}}))
	m := r.Host.Plugins()[0].Manifest
	equal(t, [][]string{m.Hooks, m.Events, m.Commands}, [][]string{{"onEvent"}, {"boot.click"}, {}})
	mentions(t, r.logs(), "did you mean onTurnInput?", `exports voice.start, which plugin.json leaves out of "commands"`)
}

func TestPatternsAreJavaScripts(t *testing.T) {
	r := onVirtualTime(t)
	r.load(guests.Script("p", "export default {}", keys{"settings": []keys{{"key": "k", "pattern": `^(?!no)(\u0061)\1`}}}))
	check(t, r.Host.SetSettings("p", map[string]string{"k": "aa, unanchored"}))
	mentions(t, r.Host.SetSettings("p", map[string]string{"k": "ab"}).Error(), "does not match")
	mentions(t, r.refusal(guests.Script("q", "export default {}", keys{"settings": []keys{{"key": "k", "pattern": `(?P<go>x)`}}})), "SyntaxError")
}

func TestTheEngineCanComeFromTheConfig(t *testing.T) {
	guests.NeedEngine(t)
	load := func(engine []byte) error {
		s, err := station.Open(t.Context(), station.Config{Catalogue: guests.Catalogue(t, roomy), CacheDir: guests.CacheDir(), ScriptEngine: engine})
		check(t, err)
		defer s.Close()
		_, err = s.Load(t.Context(), guests.Script("p", "export default {}", nil), host.Options{})
		return err
	}
	check(t, load(js.BuiltIn()))
	mentions(t, load([]byte("not the engine")).Error(), "must be quickjs.wasm of quickjs-wasi@3.7.1")
}

const chime = `const show = (id) => ({ apiVersion: 1, kind: "board-plugin", id, label: "钟", events: ["boot.click", "knob.turn"], commands: ["caption.show"],
	onTurnInput: ({ config }) => JSON.stringify(config.pluginSettings),
	onEvent({ send, bridge, deviceId }) {
		try { send({ name: "volume.set", fields: { level: "1" } }) } catch (error) { console.log(error.code) }
		bridge.send(deviceId, { name: "volume.set", fields: { level: "2" } });
		return { commands: [{ name: "voice.start" }, null, { name: "caption.show", fields: { text: id } }] };
	} });`

func TestMadeFormat(t *testing.T) {
	r := onVirtualTime(t)
	r.load(guests.Files(map[string]string{
		"plugin.mjs":  chime + `export default [show("one"), show("two"), { id: "off", probe: async () => ({ available: true }) }]`,
		"plugin.json": `{"id": "two", "settings": [{"key": "hour", "label": "Hour", "type": "text", "default": "9", "pattern": "^\\d+$"}, {"key": "tag", "pattern": "."}]}`,
	}))
	plugins := r.Host.Plugins()
	equal(t, []string{plugins[0].ID, plugins[1].Version, plugins[2].Reason}, []string{"one", "0.0.0", "probe returned a promise; make it synchronous"})
	equal(t, len(plugins[0].Manifest.Uses), 14)
	_, runs := r.input("text")
	equal(t, []string{runs[0].Text, runs[1].Text}, []string{`{"one":{}}`, `{"two":{"hour":"9","tag":""}}`})
	mentions(t, r.Host.SetSettings("two", map[string]string{"tag": ""}).Error(), "does not match")

	check(t, r.Host.Unload("one"))
	r.raise("boot.click")
	commands := r.report().Commands
	equal(t, len(commands), 2)
	equal(t, []string{commands[0].Fields["level"], commands[1].Fields["text"]}, []string{"2", "two"})
	mentions(t, r.logs(), `the event "knob.turn" is not in the catalogue`, "info: PERMISSION_DENIED")
}

func TestMadeSettingsFilesNeverStopALoad(t *testing.T) {
	const hour = `{"settings": [{"key": "hour", "default": "9", "pattern": "^\\d+$"}]}`
	for _, c := range []struct{ manifest, values, want, warning string }{
		{hour, `{"hour": "7", "extra": "kept"}`, `{"extra":"kept","hour":"7"}`, ""},
		{"\ufeff" + hour, "\ufeff{\r\n\"hour\": \"\"\r\n}", `{"hour":"9"}`, ""},
		{hour, `{"hour": "noon"}`, `{"hour":"9"}`, "ignored settings.json: "},
		{hour, `{"hour": 7}`, `{"hour":"9"}`, "ignored settings.json: "},
		{`{"name": "x"}`, `{}`, `{}`, `ignored plugin.json: $.name: unknown key`},
		{`{"id": "other", "settings": [{"key": "a"}]}`, `{}`, `{}`, `its id "other" is not the module's`},
		{`{"settings": [`, `{"hour": "7"}`, `{"hour":"7"}`, "ignored plugin.json: line 1"},
		{`{"settings": [{"key": "token", "default": "${MADE_LLM_TOKEN}"}]}`, `{}`, `{"token":""}`, "plugins get no ${MADE_LLM_*}"},
	} {
		r := onVirtualTime(t)
		r.load(guests.Files(map[string]string{"plugin.js": chime + `export default show("p")`, "plugin.json": c.manifest, "settings.json": c.values}))
		got, _ := r.input("text")
		equal(t, got, `{"p":`+c.want+"}")
		mentions(t, r.logs(), c.warning)
	}
}

func TestWhatIsNotAMadePackage(t *testing.T) {
	r := onVirtualTime(t)
	for says, files := range map[string]map[string]string{
		"has no id":                 {"plugin.mjs": "export default {}"},
		"config.toml":               {"plugin.mjs": `export default { id: "a", kind: "coding-agent" }`},
		"two exported plugins":      {"plugin.mjs": `export default [{ id: "a" }, { id: "A" }]`},
		"an array of 0":             {"plugin.mjs": `export default []`},
		"default export: id: ":      {"plugin.mjs": `export default { id: "../a" }`},
		"plugin.json: line 1":       {"plugin.json": `{"apiVersion": 1, "id`},
		`add "apiVersion": 1`:       {"plugin.json": `{"id": "a", "version": "1", "entry": "plugin.mjs"}`, "plugin.mjs": "export default {}"},
		`did you mean "apiVersion"`: {"plugin.json": `{"ApiVersion": 1}`},
	} {
		folder := map[string]string{"plugin.mjs": `export default { id: "a" }`}
		maps.Copy(folder, files)
		mentions(t, r.refusal(guests.Files(folder)), says)
	}
}
