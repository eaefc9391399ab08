package js_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/registry"
)

// The three hooks are those of the made format's manual, letter for letter.
const published = `export default {
apiVersion: 1, kind: 'board-plugin', id: 'published', label: 'Published', events: ['boot.double'],
onTurnInput({ instruction, job, agentId, bridge }) {
  if (agentId !== 'target_agent') return;          // 只加工目标助手
  return instruction + '\\n\\n（附加约束：回答保持两行以内）';
},
onTurnOutput({ result, job, agentId }) {
  if (agentId !== 'target_agent') return;
  return result + '\\n—— 由我的插件加工';
},
onEvent({ event, bridge }) {
  if (event.name !== 'boot.double') return;
  const { job } = bridge.createTask({ instruction: '总结当前项目最近一次提交' });
  bridge.confirmJob(job.id);
}
}`

func TestPublishedSnippetsRunAsPrinted(t *testing.T) {
	r := onVirtualTime(t)
	r.load(guests.Files(map[string]string{"plugin.mjs": published}))
	r.raise("boot.double")
	jobs := r.report().Jobs
	equal(t, len(jobs), 1)
	equal(t, jobs[0].Instruction, "总结当前项目最近一次提交")
	equal(t, jobs[0].Result, `总结当前项目最近一次提交\n\n（附加约束：回答保持两行以内）\n—— 由我的插件加工`)
	other, _ := r.input("for another assistant")
	equal(t, other, "for another assistant")
}

func TestTextCrossesIntact(t *testing.T) {
	for name, hook := range map[string]string{
		"sync":  `({ instruction }) => instruction + "|" + instruction.length`,
		"async": `async ({ instruction }) => (await 0, instruction + "|" + instruction.length)`,
		"later": `async ({ instruction }) => (await new Promise(r => setTimeout(r)), instruction + "|" + instruction.length)`,
	} {
		t.Run(name, func(t *testing.T) {
			r := onRealTime(t)
			r.load(guests.Script("p", "export default { onTurnInput: "+hook+" }", nil))
			for text, units := range map[string]int{
				"总结提交": 4, "회의록": 3, "Привет": 6, "👩‍💻🙂": 7, "a\x00b\x00": 4, "": 0, "é\"\\\r\n\ufeff\u2028": 7,
				strings.Repeat("x", 1<<20): 1 << 20, strings.Repeat("🙂", 1<<18): 1 << 19,
			} {
				got, _ := r.input(text)
				equal(t, got, fmt.Sprint(text, "|", units))
			}
		})
	}
}

func TestOnlyAStringRewrites(t *testing.T) {
	r := onRealTime(t)
	r.load(guests.Script("p", `const later = (value) => new Promise((resolve) => setTimeout(resolve, 0, value));
		export default { onTurnInput: ({ instruction, job }) => new Function("later", "job", "return " + instruction)(later, job) }`, nil))
	for _, code := range []string{"undefined", "null", "0", "2", "true", "({toString: () => 'x'})", "['x']", "new String('x')", "Buffer.from('x')", "Promise.resolve(1)", "later(1)"} {
		got, runs := r.input(code)
		equal(t, got, code)
		equal(t, runs[0].Outcome, registry.OK)
	}
	for code, want := range map[string]string{`""`: "", `Promise.resolve("")`: "", `later("")`: "", `"🙂"[0]`: "\ufffd", "job.id": "j1"} {
		got, _ := r.input(code)
		equal(t, got, want)
	}
}

func TestErrorsShowTheAuthorsLines(t *testing.T) {
	r := onVirtualTime(t)
	folder := guests.Script("p", "import { fail } from './lib/帮助 er';\ninterface Unused { a: 1 }\n\nexport default {\n  onTurnInput() { fail(); },\n"+
		"  async onConnect() {\n    Promise.reject(new RangeError('stray'));\n    Promise.reject(1).catch(() => {});\n    await 0;\n    fail();\n  },\n};", keys{"entry": "plugin.ts"})
	folder["lib/帮助 er.ts"] = guests.Files(map[string]string{"f": "type T = 1;\r\n\r\nexport function fail(): never {\r\n  throw new TypeError('boom');\r\n}"})["f"]
	r.load(folder)
	_, runs := r.input("text")
	mentions(t, runs[0].Error, "TypeError: boom\n    at fail (lib/帮助 er.ts:4:", "at onTurnInput (plugin.ts:5:")
	logs := r.logs()
	mentions(t, logs, "Unhandled rejection: RangeError: stray\n    at onConnect (plugin.ts:7:", "plugin.ts:10:")
	equal(t, strings.Count(logs, "Unhandled"), 1)
	equal(t, strings.Contains(logs, "<runtime>") || strings.Contains(logs, "<script>"), false)
}

func TestContextOutlivesItsHook(t *testing.T) {
	r := onVirtualTime(t)
	r.load(guests.Script("p", `export default { events: ["boot.click"], commands: ["caption.show"],
		onEvent({ send, config, bridge }) {
			const say = (text) => send({ name: "caption.show", fields: { text } });
			setTimeout((word) => say(config.pluginSettings.p.name + word + bridge.devices()), 86_400_000, " on ").unref();
			clearTimeout(+setTimeout(() => say("cleared"), 5));
			let ticks = 0;
			const interval = setInterval(() => { say("tick"); if (++ticks === 2) clearInterval(interval) }, 1000);
			return { commands: [{ name: "volume.set", fields: { level: "1" } }, { name: "caption.show", fields: { text: "now" } }] };
		} }`, keys{"uses": []string{"boards.list"}, "settings": []keys{{"key": "name", "default": "old"}}}))
	r.raise("boot.click")
	check(t, r.Host.SetSettings("p", map[string]string{"name": "new"}))
	r.advance(24 * time.Hour)
	equal(t, r.captions(), []string{"now", "tick", "tick", "new on virtual"})
}

func TestAnAwaitingHookDoesNotHoldTheInstance(t *testing.T) {
	r := onVirtualTime(t)
	r.load(guests.Script("other", `export default { operations: { double: ({ n }) => ({ n: 2 * n }) } }`, keys{"operations": once("double")}))
	r.load(guests.Script("p", `let waiting = false;
		export default {
			operations: { waiting: () => waiting },
			async onTurnInput({ bridge }) {
				await new Promise((resolve) => { waiting = true; setTimeout(resolve, 1000) });
				const refused = await bridge.request("jobs.list").catch((error) => error.code);
				return refused + (await bridge.request("other/double", { n: 21 })).n;
			} }`, keys{"uses": []string{"other/double"}, "operations": once("waiting")}))
	rewritten := make(chan string)
	go func() {
		text, _ := r.input("text")
		rewritten <- text
	}()
	for answer := ""; answer != "true"; {
		var err error
		answer, err = r.invoke("waiting", "{}")
		check(t, err)
	}
	r.advance(time.Second)
	equal(t, <-rewritten, "PERMISSION_DENIED42")
}

func TestOperationsAndStreams(t *testing.T) {
	r := onRealTime(t)
	operations := once("who", "refuse", "left")
	for _, id := range []string{"generated", "emitted", "broken", "endless"} {
		operations = append(operations, keys{"id": id, "kind": "stream"})
	}
	r.load(guests.Script("p", `const pause = () => new Promise((resolve) => setTimeout(resolve));
		let leave; const left = new Promise((resolve) => (leave = resolve));
		export default { operations: {
			who: (input, { caller }) => ({ ...input, kind: caller.kind }),
			refuse() { throw Object.assign(new Error("no"), { code: "MINE", details: { a: 1 }, nextAction: "ask again" }) },
			left: () => left,
			async *generated() { yield 1; await pause(); yield 2 },
			emitted(_, { emit, end }) { emit(1); setTimeout(() => { emit(2); end() }) },
			async broken(_, { emit }) { emit(1); await pause(); throw new Error("snapped") },
			async *endless() { try { for (;;) { yield 1; await pause() } } finally { leave("cleaned up") } },
		} }`, keys{"operations": operations}))

	got, err := r.invoke("who", `{"a":"б"}`)
	check(t, err)
	equal(t, got, `{"a":"б","kind":"owner"}`)
	_, err = r.invoke("refuse", "{}")
	equal(t, *abi.AsError(err), abi.Error{Code: "MINE", Message: "no", Details: keys{"a": json.Number("1")}, NextAction: "ask again"})

	read := func(id string, then error) (values string, err error) {
		request, _ := r.Resolve(id, nil)
		err = r.Registry.Subscribe(t.Context(), registry.TheOwner, request, func(value json.RawMessage) error {
			values += string(value)
			return then
		})
		return values, err
	}
	for _, id := range []string{"generated", "emitted"} {
		values, err := read(id, nil)
		check(t, err)
		equal(t, values, "12")
	}
	values, err := read("broken", nil)
	mentions(t, fmt.Sprint(values, " ", err), "1 PROVIDER_FAILED: Error: snapped")
	if _, err := read("endless", context.Canceled); err == nil {
		t.Error("the reader's leaving went unnoticed")
	}
	got, err = r.invoke("left", "{}")
	check(t, err)
	equal(t, got, `"cleaned up"`)
}

func TestReplacingLetsCallsFinishAndStopsTimers(t *testing.T) {
	r := onVirtualTime(t)
	version := func(name string) {
		_, err := r.Load(t.Context(), guests.Script("p", `export default { commands: ["caption.show"],
			onConnect({ send }) { setInterval(() => send({ name: "caption.show", fields: { text: "`+name+`" } }), 60_000) },
			operations: { slow: () => new Promise((resolve) => setTimeout(resolve, 1000, "`+name+`")) },
		}`, keys{"operations": once("slow")}), host.Options{Replace: true})
		check(t, err)
		r.settle()
	}
	version("old")
	answered := make(chan string)
	go func() {
		answer, err := r.invoke("slow", "{}")
		answered <- fmt.Sprint(answer, err)
	}()
	for r.Host.Activity().Stalled == "" {
		r.settle()
	}
	version("new")
	r.advance(time.Second)
	equal(t, <-answered, `"old"<nil>`)
	// The old version stops in the background. Then two captions in a row are the new one's.
	for len(r.captions()) < 2 || strings.Contains(strings.Join(r.captions()[max(len(r.captions())-2, 0):], ""), "old") {
		if r.advance(time.Minute); len(r.captions()) > 2000 {
			t.Fatal("the old version's interval still runs")
		}
	}
}
