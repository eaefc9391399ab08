package host_test

import (
	"runtime"
	"runtime/metrics"
	"strings"
	"testing"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/internal/dev/guests/asm"
	"github.com/patchbay-host/patchbay/registry"
)

const mib = 1 << 20

// forceGC collects again and again until the test ends. A guest that stays in
// native code would stop it, and the whole test with it.
func forceGC(t *testing.T) (collections func() uint32) {
	ticker := time.NewTicker(100 * time.Millisecond)
	wait := background(func() error {
		for t.Context().Err() == nil {
			runtime.GC()
			<-ticker.C
		}
		return nil
	})
	t.Cleanup(func() {
		_ = wait()
		ticker.Stop()
	})
	return func() uint32 {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return stats.NumForcedGC
	}
}

func TestNoGuestHoldsATurnPastItsBudget(t *testing.T) {
	for name, folder := range guests.Runaways(guests.Build(t, "./internal/dev/guests/puppet")) {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, nil)
			r.load(folder, host.Options{})
			r.assembled("healthy", replying("answered"), nil)
			collections := forceGC(t)
			before := collections()
			runs := r.turn("bad", "answered", "bad:timeout healthy:rewrote")
			t.Logf("cut off at %.1f ms", runs[0].Ms)
			if runs[0].Ms < 1500 || runs[0].Ms > 3000 || collections() == before {
				t.Errorf("cut off at %.0f ms, with %d collections meanwhile", runs[0].Ms, collections()-before)
			}
			r.settle()
			r.turn("ok", "answered", "bad:ok healthy:rewrote")
		})
	}
}

func allocatedBytes() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func TestMemoryOutsideTheLinearMemoryIsCappedToo(t *testing.T) {
	failsOrTraps := func(grow ...any) asm.Code {
		return asm.Of(asm.Of(grow...), asm.Const(1), asm.Add, asm.If, asm.Void, asm.Unreachable, asm.End)
	}
	table := asm.Guest(failsOrTraps(asm.RefNull, asm.FuncRef, asm.Const(100_000_000), asm.Misc, asm.TableGrow, 0))
	table.Tables = []asm.Code{{asm.FuncRef, 0, 1}}
	for name, c := range map[string]struct {
		module         asm.Module
		outcome, cause string
	}{
		"table.grow by 100 million": {table, "ok", ""},
		"memory.grow past the cap":  {asm.Guest(failsOrTraps(asm.Const(1024), asm.MemoryGrow, 0)), "ok", ""},
		"endless recursion":         {asm.Guest(asm.Of(asm.Call, asm.Entry+1), asm.Func{Name: "again", Body: asm.Of(asm.Call, asm.Entry+1)}), "error", "stack overflow\n  at again"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, nil)
			r.assembled("bad", c.module, nil)
			r.assembled("healthy", replying("answered"), nil)
			forceGC(t)
			before := allocatedBytes()
			runs := r.turn("text", "answered", "bad:"+c.outcome+" healthy:rewrote")
			r.contains(runs[0].Error, c.cause)
			// Uncapped, the stack's doublings add up to over 160 MiB, and the table to 800.
			if allocated := allocatedBytes() - before; allocated > 48*mib {
				t.Errorf("the host allocated %d MiB", allocated/mib)
			}
		})
	}
}

func TestAGuestThatBreaksTheABIFailsOnlyItsOwnCall(t *testing.T) {
	reply := func(json, body string, status int32) asm.Module {
		m := asm.Guest(asm.Of(asm.Invoke(asm.Reply, 0, int32(len(json)), 512, int32(len(body))), asm.Const(status), asm.Return))
		m.Data = []asm.Code{asm.At(0, json), asm.At(512, body)}
		return m
	}
	oversize := asm.Guest(asm.Invoke(asm.Reply, 0, 0, 0, 8*mib+1))
	oversize.Pages = 256
	for name, c := range map[string]struct {
		module   asm.Module
		want     string
		restarts int
	}{
		"a trap":             {asm.Guest(asm.Of(asm.Unreachable)), "unreachable\n  at patchbay_v1", 1},
		"an exit":            {asm.Guest(asm.Invoke(asm.ProcExit, 0)), "exited with status 0", 1},
		"a bad reply":        {asm.Guest(asm.Invoke(asm.Reply, 0, 0, -8, 16)), "bad pointer", 1},
		"a bad read":         {asm.Guest(asm.Invoke(asm.Read, 0, -1)), "bad pointer", 1},
		"a bad call":         {asm.Guest(asm.Of(asm.Invoke(asm.HostCall, 0, 1, 0, 0, 0, 0, -4), asm.Drop)), "bad pointer", 1},
		"a bad handle":       {asm.Guest(asm.Invoke(asm.Read, 9, 0)), "bad handle: 9", 1},
		"an unknown status":  {reply("", "x", 7), "status 7", 0},
		"text that is bytes": {reply("", "\xff\xfe", 0), "not UTF-8", 0},
		"broken JSON":        {reply("{", "x", 0), "not JSON", 0},
		"too large a reply":  {oversize, "may have 8388608", 0},
		"its own error":      {reply(`{"code":"NO_KEY","message":"set a key"}`, "x", 2), "NO_KEY: set a key", 0},
		"a silent failure":   {reply("", "", 2), "without saying why", 0},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, nil)
			r.assembled("bad", c.module, nil)
			r.contains(r.turn("kept", "kept", "bad:error")[0].Error, c.want)
			r.settle()
			r.equal(r.status("bad").Restarts, c.restarts)
		})
	}
}

func TestAGoGuestThatRunsOutOfMemoryStartsAfresh(t *testing.T) {
	r := newRig(t, nil)
	r.puppet("p", nil, keys{"limits": keys{"memoryMiB": 16}})
	r.equal(r.do("p", "count; count"), "2")
	r.refused(r.try("p", "hoard"), "PROVIDER_FAILED")
	r.contains(r.log("p")[0], "out of memory")
	r.equal(r.do("p", "count"), "1")
}

func TestModulesThatCannotLoadSayWhy(t *testing.T) {
	with := func(change func(*asm.Module)) []byte {
		m := asm.Guest(nil)
		change(&m)
		return m.Bytes()
	}
	spin := asm.Func{Name: "_initialize", Body: asm.Forever()}
	for want, module := range map[string][]byte{
		`plugin.wasm: at byte 0x0: not a WebAssembly module of version 1; rebuild it`:     []byte("#!/bin/sh"),
		`plugin.wasm: import "env"."system" does not exist; import only from "patchbay"`:  with(func(m *asm.Module) { m.Funcs[0].From, m.Funcs[0].Name = "env", "system" }),
		`import "patchbay"."read" is declared as (i32) -> (); declare it as (i32, i32)`:   with(func(m *asm.Module) { m.Funcs[0].Params = asm.I32s(1) }),
		`plugin.wasm: export "patchbay_v1" is missing; export a function (i32, i32, i32)`: with(func(m *asm.Module) { m.Funcs[asm.Entry].Name = "main" }),
		`build a reactor (in Go, with -buildmode=c-shared)`:                               asm.Guest(nil, asm.Func{Name: "_start"}).Bytes(),
		`starts with 128 MiB of memory and may use 64; raise "limits"`:                    with(func(m *asm.Module) { m.Pages = 2048 }),
		"while starting: ran past its budget\n  at _initialize":                           asm.Guest(nil, spin).Bytes(),
		"while starting: ran past its budget\n  at start": with(func(m *asm.Module) {
			m.Funcs, m.Start = append(m.Funcs, asm.Func{Name: "start", Body: spin.Body}), new(asm.Entry+1)
		}),
		"plugin.wasm: the file is larger than the limit of 4096 bytes": make([]byte, 4097),
	} {
		r := newRig(t, limits{"startBudgetMs": 300, "moduleBytes": 4096})
		_, err := r.Load(r.ctx, guests.Folder("bad", module, nil), host.Options{})
		if err == nil {
			t.Fatalf("it loaded; want %s", want)
		}
		r.contains(err.Error(), want)
		r.equal(len(r.Host.Plugins()), 0)
	}
}

func TestAGuestThatLeavesEverythingPendingComesToRest(t *testing.T) {
	r := newRig(t, limits{"hookBudgetMs": 200})
	r.assembled("p", asm.Guest(asm.Of(asm.Const(1), asm.Return)), nil)
	r.turn("text", "text", "p:timeout")
	r.settle()
	r.equal(len(r.log("p")), 2) // the hook, and its onCancel
}

func TestWhatAGuestNamesOrSaysIsBoundedOnTheHost(t *testing.T) {
	r := newRig(t, nil)
	long := strings.Repeat("x", 2*mib)
	failure := `{"details":{"a":[` + strings.Repeat("{},", 700_000) + `{}]}}`
	fails := asm.Guest(asm.Of(asm.Invoke(asm.Reply, 0, int32(len(failure)), 0, 0), asm.Const(2), asm.Return))
	fails.Data = []asm.Code{asm.At(0, failure)}
	recurse := asm.Of(asm.Call, asm.Entry+1)
	r.assembled("fails", fails, nil)
	r.assembled("named", asm.Guest(recurse, asm.Func{Name: long, Body: recurse}), nil)
	before := allocatedBytes()
	r.contains(r.turn("text", "text", "fails:error named:error")[0].Error, "keep it to 65536")
	if allocated := allocatedBytes() - before; allocated > 48*mib {
		t.Errorf("the host allocated %d MiB", allocated/mib)
	}

	r.puppet("p", nil, keys{"commands": []string{"caption.show"}})
	r.refused(r.try("p", "call other/"+long[:50_000]+" {}"), abi.PermissionDenied, "call.start")
	r.refused(r.try("p", `call boards.send {"deviceId":"desk","command":{"name":"`+long[:50_000]+`"}}`), abi.PermissionDenied)
	for _, denial := range r.Registry.Denials() {
		if kept := len(registry.MustEncode(denial)); kept > 2000 {
			t.Errorf("a denial keeps %d bytes", kept)
		}
	}
}
