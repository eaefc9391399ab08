package meter

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay/internal/dev/guests/asm"
	"github.com/tetratelabs/wazero"
)

// A tangle's locals.
const (
	programCounter = iota
	trail
	steps
)

// tangle is code that branches anywhere, through nested loops of Go's shape.
type tangle struct {
	*rand.Rand
	// guard, if set, comes before each statement and ends the function in time.
	guard asm.Code
}

func (g tangle) module() []byte {
	f := run(asm.Block, asm.Void, g.statements(1, 3), asm.End, asm.LocalGet, trail)
	f.Locals = asm.I32s(2)
	return asm.Module{Funcs: []asm.Func{f}}.Bytes()
}

func (g tangle) table(target func() int) asm.Code {
	count := g.IntN(4)
	code := asm.Of(asm.BrTable, count)
	for range count + 1 {
		code = asm.Of(code, target())
	}
	return code
}

func (g tangle) statements(open, depth int) (code asm.Code) {
	label := func() int { return g.IntN(open) }
	choice := asm.Of(asm.LocalGet, trail, asm.Const(3), asm.And)
	for range 1 + g.IntN(4) {
		code = asm.Of(code, g.guard, asm.LocalGet, trail, asm.Const(31), asm.Mul, asm.Const(g.Int32N(50)), asm.Add, asm.LocalSet, trail)
		switch kind := g.IntN(12); {
		case kind == 0:
			code = asm.Of(code, asm.Br, label())
		case kind == 1:
			code = asm.Of(code, choice, asm.BrIf, label())
		case kind == 2:
			code = asm.Of(code, choice, g.table(label))
		case kind <= 4:
			code = asm.Of(code, choice, asm.If, asm.Void, asm.Const(g.Int32N(4)), asm.LocalSet, programCounter, asm.Br, g.IntN(open+1), asm.End)
		case kind == 5 || depth == 0:
			code = asm.Of(code, choice, asm.LocalSet, programCounter)
		case kind == 6:
			code = asm.Of(code, []int{asm.Block, asm.Loop}[g.IntN(2)], asm.Void, g.statements(open+1, depth-1), asm.End)
		default:
			code = asm.Of(code, g.dispatch(open, depth))
		}
	}
	return code
}

func (g tangle) dispatch(open, depth int) asm.Code {
	blocks, code := g.IntN(4), asm.Of(asm.Loop, asm.Void)
	for range blocks {
		code = asm.Of(code, asm.Block, asm.Void)
	}
	code = asm.Of(code, asm.LocalGet, programCounter, g.table(func() int {
		switch {
		case g.guard == nil && (blocks == 0 || g.IntN(4) == 0): // even to a loop, which no guard would see
			return g.IntN(open + 1 + blocks)
		case blocks == 0:
			return open // out of them all
		}
		return g.IntN(blocks)
	}))
	for ; blocks > 0; blocks-- {
		code = asm.Of(code, asm.End, g.statements(open+blocks, depth-1))
	}
	return asm.Of(code, asm.End)
}

func TestTangledDispatchLoopsKeepTheirMeaningAndStop(t *testing.T) {
	const programs = 300
	guard := asm.Of(asm.Const(300), asm.LocalGet, steps, asm.Const(1), asm.Add, asm.LocalTee, steps, asm.LtU, asm.If, asm.Void, asm.LocalGet, trail, asm.Return, asm.End)
	e, stopped := newEngine(t, wazero.NewRuntimeConfig()), 0
	for seed := range uint64(programs) {
		e.maxTicks = 1 << 30
		e.requireSameMeaning(t, tangle{rand.New(rand.NewPCG(seed, 1)), guard}.module(), 0, 1, 2, 7)
		e.ticks, e.maxTicks = 0, 1
		if strings.Contains(e.observe(t, rewrite(t, tangle{Rand: rand.New(rand.NewPCG(seed, 1))}.module()), 0, 1, 2), errStopped.Error()) {
			stopped++
		}
	}
	if stopped < programs/5 {
		t.Errorf("only %d programs ran on until they were stopped", stopped)
	}
}
