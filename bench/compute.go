package main

import (
	"bytes"
	encoding "encoding/binary"
	"encoding/json"
	"fmt"

	"github.com/patchbay-host/patchbay/bench/measure"
	"github.com/patchbay-host/patchbay/bench/must"
	"github.com/patchbay-host/patchbay/host/js"
	"github.com/patchbay-host/patchbay/host/meter"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
)

const loopScript = `function loop(steps) { let sum = 0; for (let i = 0; i < steps; i++) sum = (sum * 31 + i) % 1000003; return sum; }`

func compute() {
	var records []map[string]string
	for i := range 130 {
		records = append(records, map[string]string{"id": fmt.Sprint(i), "note": fmt.Sprintf("Please write to user%d@example.com about the build that failed on the night of the %dth.", i, i)})
	}
	text := string(must.Get(json.Marshal(records)))
	host := embed(guests.Folder("hook", hookGuest(), turnHooks))
	defer host.Close()
	ours, plain := hookSide(host.RewriteOutput, text), bareHook(hookGuest(), "onTurnOutput", text)
	unchecked, want := bareHook(withoutChecks(hookGuest()), "onTurnOutput", text), plain()
	race(want, ours, plain).ReportCost("Go guest, JSON and regexp, 14 KiB", "bare wazero", 1.12)
	race(want, unchecked, plain).ReportCost("  its direct jumps alone", "bare wazero", measure.NoTarget)
	race(want, ours, unchecked).ReportCost("  the deadline's checks alone", "direct jumps", measure.NoTarget)

	scripts := embed(scriptPlugin("loop", loopScript+`export default { onTurnInput: ({ instruction }) => String(loop(Number(instruction))) };`))
	defer scripts.Close()
	plain = bareScript(js.BuiltIn(), loopScript, "loop(100000)")
	race(plain(), hookSide(scripts.RewriteInput, "100000"), plain).ReportCost("JavaScript loop, 100,000 steps", "bare wazero", 1.25)
}

// withoutChecks is a Go guest as the meter rewrites it, less the checkpoints. Each
// is overwritten with instructions that drop its operands and compile to nothing.
func withoutChecks(guest []byte) []byte {
	const (
		nop, drop = 0x01, 0x1a
		// Go's modules have eight globals, so the fuel is the ninth. This subtracts
		// from it, stores it, and if it is negative calls a function.
		burn = "\x6b\x24\x08\x23\x08\x41\x00\x48\x04\x40\x10"
	)
	module := must.Get(meter.Rewrite(ctx, guest, 1<<20))
	first := bytes.Index(module, []byte(burn))
	if first < 0 {
		panic("the meter's checkpoint has changed")
	}
	_, indexBytes := encoding.Uvarint(module[first+len(burn):])
	checkpoint := module[first:][:len(burn)+indexBytes+1] // with the function's index, and an end
	nothing := append([]byte{drop, drop}, bytes.Repeat([]byte{nop}, len(checkpoint)-2)...)
	return bytes.ReplaceAll(module, checkpoint, nothing)
}
