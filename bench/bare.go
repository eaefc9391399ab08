package main

import (
	"context"
	"fmt"

	"github.com/patchbay-host/patchbay/bench/must"
	"github.com/patchbay-host/patchbay/host/meter"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
)

// bare runs a module as it is on wazero, with no deadline and no checks. Each
// import outside WASI is answered by its function in imports, or does nothing.
func bare(module []byte, from string, imports map[string]api.GoModuleFunc) api.Module {
	runtime := wazero.NewRuntime(ctx)
	wasi_snapshot_preview1.MustInstantiate(ctx, runtime)
	compiled, host := must.Get(runtime.CompileModule(ctx, module)), runtime.NewHostModuleBuilder(from)
	for _, wanted := range compiled.ImportedFunctions() {
		if module, name, _ := wanted.Import(); module == from {
			answer := imports[name]
			if answer == nil {
				answer = func(_ context.Context, _ api.Module, stack []uint64) { clear(stack) }
			}
			host.NewFunctionBuilder().WithGoModuleFunction(answer, wanted.ParamTypes(), wanted.ResultTypes()).Export(name)
		}
	}
	must.Get(host.Instantiate(ctx))
	// For withoutChecks, which leaves the import.
	must.Get(runtime.NewHostModuleBuilder(meter.TickModule).NewFunctionBuilder().WithFunc(func() {}).Export(meter.TickName).Instantiate(ctx))
	return must.Get(runtime.InstantiateModule(ctx, compiled, wazero.NewModuleConfig().WithStartFunctions("_initialize").WithSysNanotime().WithSysWalltime()))
}

func bareHook(module []byte, hook, text string) side {
	message, answer := []byte(hook+text), ""
	entry := bare(module, "patchbay", map[string]api.GoModuleFunc{
		"read": func(_ context.Context, m api.Module, stack []uint64) { m.Memory().Write(uint32(stack[1]), message) },
		"reply": func(_ context.Context, m api.Module, stack []uint64) {
			body, _ := m.Memory().Read(uint32(stack[2]), uint32(stack[3]))
			answer = string(body)
		},
	}).ExportedFunction("patchbay_v1")
	return func() string {
		must.Get(entry.Call(ctx, uint64(len(hook)), 0, uint64(len(text))))
		return answer
	}
}

// bareScript evaluates an expression whose value is a small whole number.
func bareScript(engine []byte, setup, expression string) side {
	m := bare(engine, "env", nil)
	call := func(name string, parameters ...uint64) uint64 {
		return append(must.Get(m.ExportedFunction(name).Call(ctx, parameters...)), 0)[0]
	}
	store := func(text string) uint64 {
		pointer := call("malloc", uint64(len(text)+1))
		m.Memory().WriteString(uint32(pointer), text+"\x00")
		return pointer
	}
	call("qjs_init")
	name := store("bench.js")
	call("qjs_eval", store(setup), uint64(len(setup)), name, 0)
	expression += " | 0"
	source, evaluate := store(expression), m.ExportedFunction("qjs_eval")
	return func() string {
		value, _ := m.Memory().ReadUint32Le(uint32(must.Get(evaluate.Call(ctx, source, uint64(len(expression)), name, 0))[0]))
		return fmt.Sprint(value)
	}
}
