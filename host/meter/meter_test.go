package meter

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/internal/dev/guests/asm"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
)

const testTableEntries = 1 << 20

var errStopped = errors.New("stopped by the test")

// engine runs modules, metered or not. Its tick stops a guest after maxTicks.
type engine struct {
	wazero.Runtime
	ticks, maxTicks int
}

func newEngine(t testing.TB, config wazero.RuntimeConfig) *engine {
	ctx := context.Background()
	e := &engine{Runtime: wazero.NewRuntimeWithConfig(ctx, config.WithMemoryLimitPages(4096)), maxTicks: 1 << 30}
	t.Cleanup(func() { e.Close(ctx) })
	_, err := e.NewHostModuleBuilder(TickModule).NewFunctionBuilder().WithFunc(func() {
		if e.ticks++; e.ticks > e.maxTicks {
			panic(errStopped)
		}
	}).Export(TickName).Instantiate(ctx)
	check(t, err)
	_, err = e.NewHostModuleBuilder("env").NewFunctionBuilder().WithFunc(func(n uint32) uint32 { return n*31 + 7 }).Export("mix").Instantiate(ctx)
	check(t, err)
	return e
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func rewrite(t testing.TB, module []byte) []byte {
	t.Helper()
	metered, err := Rewrite(context.Background(), module, testTableEntries)
	check(t, err)
	return metered
}

// observe calls "run" with each argument, and describes all that can be seen of it.
func (e *engine) observe(t testing.TB, module []byte, args ...uint64) string {
	t.Helper()
	ctx := context.Background()
	compiled, err := e.CompileModule(ctx, module)
	check(t, err)
	defer compiled.Close(ctx)
	instance, err := e.InstantiateModule(ctx, compiled, wazero.NewModuleConfig().WithName(""))
	check(t, err)
	defer instance.Close(ctx)
	if start := instance.ExportedFunction(StartExport); start != nil {
		_, err := start.Call(ctx)
		check(t, err)
	}
	var seen strings.Builder
	for _, arg := range args {
		results, err := instance.ExportedFunction("run").Call(ctx, arg)
		if err != nil {
			cause, _, _ := strings.Cut(err.Error(), "\n")
			return seen.String() + cause
		}
		memory, _ := instance.Memory().Read(0, instance.Memory().Size())
		fmt.Fprintf(&seen, "%d %.8x; ", api.DecodeU32(results[0]), sha256.Sum256(memory))
	}
	return seen.String()
}

func (e *engine) requireSameMeaning(t testing.TB, module []byte, args ...uint64) string {
	t.Helper()
	want, got := e.observe(t, module, args...), e.observe(t, rewrite(t, module), args...)
	if got != want {
		t.Fatalf("metered:   %s\nunmetered: %s", got, want)
	}
	return got
}

func run(body ...any) asm.Func {
	return asm.Func{Name: "run", Params: asm.I32s(1), Results: asm.I32s(1), Locals: asm.I32s(1), Body: asm.Of(body...)}
}

// Each SIMD opcode is offered to wazero with every kind of operand and
// immediate. The meter must take exactly those that wazero takes.
func TestEveryVectorInstruction(t *testing.T) {
	e := newEngine(t, wazero.NewRuntimeConfigInterpreter())
	// The lanes are loop opcodes, so that an immediate of the wrong length shows.
	lanes := asm.Code(bytes.Repeat([]byte{asm.Loop}, 16))
	v, i := asm.Of(asm.Vector, vectorConst, lanes), asm.Const(16)
	i64, f32, f64 := asm.Const64(5), asm.Of(0x43, lanes[:4]), asm.Of(0x44, lanes[:8])
	operands := []asm.Code{nil, i, v, i64, f32, f64, asm.Of(i, v), asm.Of(v, i), asm.Of(v, v), asm.Of(v, i64), asm.Of(v, f32), asm.Of(v, f64), asm.Of(v, v, v)}
	immediates := []asm.Code{nil, {1}, {0, asm.Loop}, {0, asm.Loop, 1}, lanes}
	uses := []asm.Code{asm.Of(asm.Vector, 27, 0), asm.Of(asm.Drop, asm.Const(0)), asm.Const(0)}
	known := 0
	for op := range 256 {
		var valid []byte
		for n := 0; n < len(operands)*len(immediates)*len(uses) && valid == nil; n++ {
			immediate, operand, use := immediates[n/len(uses)/len(operands)], operands[n/len(uses)%len(operands)], uses[n%len(uses)]
			module := asm.Module{Funcs: []asm.Func{run(operand, asm.Vector, asm.U(op), immediate, use)}}.Bytes()
			if _, err := decode(module, testTableEntries); err == nil && validate(t.Context(), module) == nil {
				valid = module
			}
		}
		if unassigned := slices.Contains(unassignedVectorOps, uint32(op)); unassigned != (valid == nil) {
			t.Fatalf("opcode 0xfd %d: unassigned is %t, but found a valid use: %t", op, unassigned, valid != nil)
		} else if !unassigned {
			e.requireSameMeaning(t, valid, 0)
			known++
		}
	}
	if known != 236 { // the count in the specification
		t.Errorf("%d vector instructions, want 236", known)
	}
}

func TestLongFillsAndCopiesKeepTheirMeaning(t *testing.T) {
	e := newEngine(t, wazero.NewRuntimeConfig())
	const size = 8 << 20
	pattern := asm.Of(asm.Loop, asm.Void, asm.LocalGet, 1, asm.LocalGet, 1, asm.Store, 0, 0,
		asm.LocalGet, 1, asm.Const(1021), asm.Add, asm.LocalTee, 1, asm.Const(size-4), asm.LtU, asm.BrIf, 0, asm.End)
	for _, c := range []struct {
		to, from, length int32
		traps            bool
	}{
		{0, 7, 0, false}, {5, 7, chunk, false}, {5, 7, chunk + 1, false}, {7, 5, 3*chunk + 9, false}, {5, 7, 3 * chunk, false},
		{chunk + 3, 0, 5 * chunk, false}, {0, chunk + 3, 5 * chunk, false}, {size, 1, 0, false},
		{1, 0, size, true}, {size + 1, 0, 0, true}, {9, 1, -1, true}, {-chunk, 1, 2 * chunk, true},
	} {
		for _, operation := range []asm.Code{{asm.Misc, asm.MemoryCopy, 0, 0}, {asm.Misc, asm.MemoryFill, 0}} {
			module := asm.Module{Pages: size >> 16, Funcs: []asm.Func{run(pattern, asm.Const(c.to), asm.Const(c.from), asm.Const(c.length), operation, asm.Const(0))}}
			if seen := e.requireSameMeaning(t, module.Bytes(), 0); strings.Contains(seen, "out of bounds") != c.traps {
				t.Errorf("%+v %x: %s", c, operation, seen)
			}
		}
	}
}

// A loop of Go's shape has no checkpoint at its header, so each way back needs one.
func TestEveryWayRoundADispatchLoopTicks(t *testing.T) {
	dispatch := func(first int, rest ...any) asm.Code {
		return asm.Of(asm.Loop, asm.Void, asm.Block, asm.Void, asm.LocalGet, 0, asm.BrTable, 1, first, 0, asm.End, asm.Of(rest...), asm.End)
	}
	for name, loop := range map[string]asm.Code{
		"br":              dispatch(0, asm.Br, 0),
		"a jump":          dispatch(0, asm.Const(0), asm.LocalSet, 0, asm.Br, 0),
		"br_if":           dispatch(0, asm.Const(1), asm.BrIf, 0),
		"br_table":        dispatch(0, asm.Const(1), asm.BrTable, 2, 0, 0, 0),
		"its own table":   dispatch(1),
		"an inner loop's": dispatch(0, asm.Loop, asm.Void, asm.LocalGet, 0, asm.BrTable, 1, 1, 0, asm.End),
	} {
		e := newEngine(t, wazero.NewRuntimeConfig())
		e.maxTicks = 2
		module := asm.Module{Funcs: []asm.Func{run(loop, asm.Const(0))}}
		if seen := e.observe(t, rewrite(t, module.Bytes()), 0); e.ticks < e.maxTicks {
			t.Errorf("%s: ended after %d ticks with %s", name, e.ticks, seen)
		}
	}
}

func TestSoakGoTestBinaryPassesMetered(t *testing.T) {
	binary, err := guests.Go("test", "-c", "-trimpath", "sort")
	check(t, err)
	cache, err := wazero.NewCompilationCacheWithDir(guests.CacheDir())
	check(t, err)
	e := newEngine(t, wazero.NewRuntimeConfig().WithCompilationCache(cache))
	wasi_snapshot_preview1.MustInstantiate(t.Context(), e)
	var output bytes.Buffer
	_, err = e.InstantiateWithConfig(t.Context(), rewrite(t, binary), wazero.NewModuleConfig().
		WithArgs("sort.test", "-test.short", "-test.v", "-test.run=^Test").WithStdout(&output).WithStderr(&output).
		WithSysNanotime().WithSysWalltime().WithSysNanosleep().WithRandSource(rand.Reader))
	if passed := strings.Count(output.String(), "--- PASS"); err != nil || passed < 20 || e.ticks == 0 {
		t.Fatalf("%v, %d passed, %d ticks:\n%s", err, passed, e.ticks, &output)
	}
}

func TestTrapsNameTheGuestsFunctions(t *testing.T) {
	e := newEngine(t, wazero.NewRuntimeConfig())
	module := asm.Module{Funcs: []asm.Func{run(asm.Call, 1, asm.Const(0)), {Name: "culprit", Body: asm.Of(asm.Unreachable)}}}
	instance, err := e.Instantiate(t.Context(), rewrite(t, module.Bytes()))
	check(t, err)
	_, err = instance.ExportedFunction("run").Call(t.Context(), 0)
	if want := ".culprit()\n\t.run(i32)"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want a trace with %q", err, want)
	}
}

func TestRefusals(t *testing.T) {
	body := func(code ...any) []byte {
		return asm.Module{Funcs: []asm.Func{run(asm.Of(code...), asm.Const(0))}}.Bytes()
	}
	raw := func(parts ...any) []byte { return asm.Of(asm.Code(header), asm.Of(parts...)) }
	for name, c := range map[string]struct {
		module []byte
		want   string
	}{
		"text":                {[]byte("(module)"), "at byte 0x0: not a WebAssembly module"},
		"a cut file":          {body()[:14], "cut short"},
		"writing the fuel":    {body(asm.Const(1<<30), asm.GlobalSet, 0), "invalid module"},
		"calling a helper":    {body(asm.Call, 1), "invalid module"},
		"a type error":        {body(asm.Add), "invalid module"},
		"a tail call":         {body(0x12, 0), "uses tail calls"},
		"an exception":        {body(0x06, asm.Void), "uses exceptions"},
		"a try_table":         {body(0x1f, asm.Void, 0), "uses exceptions"},
		"an exception's type": {raw(1, "\x01\x60\x01\x69\x00"), "uses exceptions"},
		"an imported tag":     {raw(2, string(asm.Of(1, "env", "t", 4, 0, 0))), "uses exceptions"},
		"an unknown opcode":   {body(0xfb, 0), "opcode 0xfb is not in WebAssembly 2.0"},
		"a 64-bit memory":     {raw(5, string(asm.Of(1, 4, 1))), "64-bit limits"},
		"an imported memory":  {raw(2, string(asm.Of(1, "env", "m", 2, 0, 1))), "only functions can be imported"},
		"an atomic":           {body(0xfe, 3, 0), "uses threads"},
		"relaxed SIMD":        {body(asm.Vector, asm.U(256)), "opcode 0xfd 256 is not"},
		"a second memory":     {body(asm.Const(1), asm.MemoryGrow, 1), "several memories"},
		"shared memory":       {raw(5, string(asm.Of(1, 3, 1, 1))), "uses threads"},
		"a tag section":       {raw(13, string(asm.Of(0))), "uses exceptions"},
		"a count of 4G":       {raw(1, string(asm.U(1<<32-1))), "the limit is"},
		"4G locals":           {raw(1, "\x01\x60\x00\x00", 3, "\x01\x00", 10, string(asm.Of(1, string(asm.Of(1, asm.U(1<<32-1), asm.I32, asm.End))))), "too many locals"},
		"a huge table":        {asm.Module{Tables: []asm.Code{asm.Of(asm.FuncRef, 0, asm.U(100_000_000))}}.Bytes(), "a table of 100000000 entries"},
		"an imported global":  {raw(2, string(asm.Of(1, "env", "g", 3, asm.I32, 0))), "only functions can be imported"},
		"importing the tick":  {asm.Module{Funcs: []asm.Func{{From: TickModule, Name: TickName}}}.Bytes(), "reserved for the host"},
		"exporting the start": {asm.Module{Funcs: []asm.Func{{Name: StartExport}}}.Bytes(), "reserved for the host"},
	} {
		if _, err := Rewrite(t.Context(), c.module, testTableEntries); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestDamagedNamesCostOnlyNames(t *testing.T) {
	module := append(asm.Module{Funcs: []asm.Func{run(asm.Const(7))}}.Bytes(), asm.Of(0, string(asm.Of("name", 1, string(asm.U(1<<32-1)))))...)
	if seen := newEngine(t, wazero.NewRuntimeConfig()).observe(t, rewrite(t, module), 0); !strings.HasPrefix(seen, "7 ") {
		t.Errorf("got %s, want 7", seen)
	}
}

// Whatever Rewrite accepts must still be valid, and must stop when told to.
func FuzzRewrite(f *testing.F) {
	for seed := range uint64(8) {
		f.Add(randomModule(seed))
	}
	f.Add(asm.Module{Funcs: []asm.Func{run(asm.Forever(), asm.Const(0))}}.Bytes())
	f.Add(asm.Module{Funcs: []asm.Func{run(asm.LocalGet, 0, asm.Call, 0)}}.Bytes())
	f.Fuzz(func(t *testing.T, module []byte) {
		metered, err := Rewrite(t.Context(), module, 1000)
		if err != nil {
			return
		}
		check(t, validate(t.Context(), metered))
		e := newEngine(t, wazero.NewRuntimeConfigInterpreter())
		e.maxTicks = 2
		instance, err := e.InstantiateWithConfig(t.Context(), metered, wazero.NewModuleConfig().WithName("").WithStartFunctions())
		if err != nil {
			return // it wants other imports, or its segments do not fit
		}
		for name, export := range instance.ExportedFunctionDefinitions() {
			// Returning at all is the point: the fuzzer reports a hang.
			_, _ = instance.ExportedFunction(name).Call(t.Context(), make([]uint64, len(export.ParamTypes()))...)
		}
	})
}
