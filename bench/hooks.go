package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	extism "github.com/extism/go-sdk"
	"github.com/patchbay-host/patchbay"
	"github.com/patchbay-host/patchbay/bench/measure"
	"github.com/patchbay-host/patchbay/bench/must"
	"github.com/patchbay-host/patchbay/host/js"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/internal/dev/guests/asm"
)

var ctx = context.Background()

func goGuest(name string) func() []byte {
	return sync.OnceValue(func() []byte {
		return must.Get(guests.GoIn(".", "build", "-trimpath", "-buildmode=c-shared", "./guests/"+name))
	})
}

var hookGuest, extismGuest = goGuest("hook"), goGuest("extism")

var turnHooks = guests.Keys{"hooks": []string{"onTurnInput", "onTurnOutput"}}

// embed opens a host as any embedder would, with deadline, grants and tracing on.
func embed(plugin fs.FS) *patchbay.Host {
	host := must.Get(patchbay.Open(ctx, patchbay.Config{}))
	must.Get(host.Load(ctx, plugin, nil))
	return host
}

type pipeline func(ctx context.Context, agentID, text string) (string, []patchbay.HookRun)

func hookSide(hooks pipeline, text string) side {
	return func() string {
		rewritten, _ := hooks(ctx, "echo", text)
		return rewritten
	}
}

func openExtism(module []byte) *extism.Plugin {
	manifest := extism.Manifest{Wasm: []extism.Wasm{extism.WasmData{Data: module}}, Timeout: 1500}
	return must.Get(extism.NewPlugin(ctx, manifest, extism.PluginConfig{EnableWasi: true}, nil))
}

func extismSide(plugin *extism.Plugin, text string) side {
	input := []byte(text)
	return func() string {
		_, output, err := plugin.Call("hook", input)
		must.Do(err)
		return string(output)
	}
}

// prose is size bytes of text with one secret in each KiB, and what it should become.
func prose(size int) (text, redacted string) {
	paragraph := (strings.Repeat("Read the log and fix the failing test. ", 13) + "The key is secret. " + strings.Repeat("Keep the answer brief. ", 30))[:1024]
	text = strings.Repeat(paragraph, size/1024)
	return text, strings.ReplaceAll(text, "secret", "[hidden]")
}

func goHooks() {
	host, peer := embed(guests.Folder("hook", hookGuest(), turnHooks)), openExtism(extismGuest())
	defer host.Close()
	defer peer.Close(ctx)
	for _, kib := range []int{1, 64} {
		text, want := prose(kib << 10)
		race(want, hookSide(host.RewriteInput, text), extismSide(peer, text)).ReportSpeed(fmt.Sprintf("Turn hook, Go guest, %d KiB", kib), "Extism", 12)
	}
}

func scriptPlugin(id, source string) fs.FS {
	return fstest.MapFS{
		"plugin.json": {Data: fmt.Appendf(nil, `{"apiVersion": 1, "id": %q, "version": "1.0.0", "entry": "plugin.js"}`, id)},
		"plugin.js":   {Data: []byte(source)},
	}
}

const redactingScript = `export default { onTurnInput: ({ instruction }) => instruction.replaceAll("secret", "[hidden]") };`

func scriptHook() {
	host, peer := embed(scriptPlugin("hook", redactingScript)), openExtism(extismGuest())
	defer host.Close()
	defer peer.Close(ctx)
	text, want := prose(1024)
	race(want, hookSide(host.RewriteInput, text), extismSide(peer, text)).ReportSpeed("Turn hook, JavaScript, 1 KiB", "Extism, Go guest", 3)
}

const (
	i64Add, i64Xor, i64LtU, i64Load = 0x7c, 0x85, 0x54, 0x29
	lowBits                         = 0x0101010101010101
)

// minimalGuest flips the low bit of each byte of a turn, and answers an
// operation, which has no body, with {}.
func minimalGuest() []byte {
	const nameLen, jsonLen, bodyLen, at = 0, 1, 2, 3
	const body = nameLen // once it has become the body's address
	return asm.Guest(asm.Of(
		asm.LocalGet, bodyLen, asm.If, asm.Void, asm.Invoke(asm.Read, 0, 0),
		asm.LocalGet, nameLen, asm.LocalGet, jsonLen, asm.Add, asm.LocalTee, body, asm.LocalSet, at,
		asm.Loop, asm.Void,
		asm.LocalGet, at, asm.LocalGet, at, i64Load, 0, 0, asm.Const64(lowBits), i64Xor, asm.Store64, 0, 0,
		asm.LocalGet, at, asm.Const(8), asm.Add, asm.LocalTee, at, asm.LocalGet, body, asm.LocalGet, bodyLen, asm.Add, asm.LtU, asm.BrIf, 0,
		asm.End,
		asm.Const(0), asm.Const(0), asm.LocalGet, body, asm.LocalGet, bodyLen, asm.Call, asm.Reply, asm.End,
	)).Bytes()
}

func minimalExtismGuest() []byte {
	const kernel = "extism:host/env"
	const inputLength, inputWord, alloc, storeWord, setOutput = 0, 1, 2, 3, 4
	const length, output, at = 0, 1, 2
	one, two := asm.Code{asm.I64}, asm.Code{asm.I64, asm.I64}
	return asm.Module{Funcs: []asm.Func{
		inputLength: {From: kernel, Name: "input_length", Results: one},
		inputWord:   {From: kernel, Name: "input_load_u64", Params: one, Results: one},
		alloc:       {From: kernel, Name: "alloc", Params: one, Results: one},
		storeWord:   {From: kernel, Name: "store_u64", Params: two},
		setOutput:   {From: kernel, Name: "output_set", Params: two},
		{Name: "hook", Results: asm.I32s(1), Locals: asm.Of(one, two), Body: asm.Of(
			asm.Call, inputLength, asm.LocalTee, length, asm.Call, alloc, asm.LocalSet, output,
			asm.Loop, asm.Void,
			asm.LocalGet, output, asm.LocalGet, at, i64Add, asm.LocalGet, at, asm.Call, inputWord, asm.Const64(lowBits), i64Xor, asm.Call, storeWord,
			asm.LocalGet, at, asm.Const64(8), i64Add, asm.LocalTee, at, asm.LocalGet, length, i64LtU, asm.BrIf, 0,
			asm.End,
			asm.LocalGet, output, asm.LocalGet, length, asm.Call, setOutput, asm.Const(0),
		)},
	}}.Bytes()
}

func minimalHook() {
	host, peer := embed(guests.Folder("hook", minimalGuest(), turnHooks)), openExtism(minimalExtismGuest())
	defer host.Close()
	defer peer.Close(ctx)
	text, _ := prose(1024)
	ours, want := hookSide(host.RewriteInput, text), strings.Map(func(r rune) rune { return r ^ 1 }, text)
	race(want, ours, extismSide(peer, text)).ReportSpeed("Turn hook, minimal guest, 1 KiB", "Extism", 40)
	allocations := testing.AllocsPerRun(1000, func() { ours() })
	measure.Report("  its host allocations", fmt.Sprint(allocations), "", "", "at most 4", allocations <= 4)
}

const loopScript = `function loop(steps) { let sum = 0; for (let i = 0; i < steps; i++) sum = (sum * 31 + i) % 1000003; return sum; }`

func compute() {
	var records []map[string]string
	for i := range 130 {
		records = append(records, map[string]string{"id": fmt.Sprint(i), "note": fmt.Sprintf("Please write to user%d@example.com about the build that failed on the night of the %dth.", i, i)})
	}
	text := string(must.Get(json.Marshal(records)))
	host, peer := embed(guests.Folder("hook", hookGuest(), turnHooks)), bareHook(hookGuest(), "onTurnOutput", text)
	defer host.Close()
	race(peer(), hookSide(host.RewriteOutput, text), peer).ReportCost("Go guest, JSON and regexp, 14 KiB", "bare wazero", 1.12)

	scripts := embed(scriptPlugin("loop", loopScript+`export default { onTurnInput: ({ instruction }) => String(loop(Number(instruction))) };`))
	defer scripts.Close()
	peer = bareScript(js.BuiltIn(), loopScript, "loop(100000)")
	race(peer(), hookSide(scripts.RewriteInput, "100000"), peer).ReportCost("JavaScript loop, 100,000 steps", "bare wazero", 1.25)
}
