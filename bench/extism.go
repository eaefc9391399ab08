package main

import (
	extism "github.com/extism/go-sdk"
	"github.com/patchbay-host/patchbay/bench/measure"
	"github.com/patchbay-host/patchbay/bench/must"
)

// raceExtism has a guest of Extism's turn text into want. The target is for its
// timeout on, since ours always is. Off is its default, so that is shown too.
func raceExtism(work string, ours side, module []byte, text, want string, target float64) {
	against := func(timeoutMs uint64) measure.Comparison {
		manifest := extism.Manifest{Wasm: []extism.Wasm{extism.WasmData{Data: module}}, Timeout: timeoutMs}
		plugin := must.Get(extism.NewPlugin(ctx, manifest, extism.PluginConfig{EnableWasi: true}, nil))
		defer plugin.Close(ctx)
		input := []byte(text)
		return race(want, ours, func() string {
			_, output, err := plugin.Call("hook", input)
			must.Do(err)
			return string(output)
		})
	}
	against(1500).ReportSpeed(work, "Extism, timeout on", target)
	against(0).ReportSpeed("  the same", "Extism, timeout off", measure.NoTarget)
}
