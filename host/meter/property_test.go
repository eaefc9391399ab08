package meter

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay/internal/dev/guests/asm"
	"github.com/tetratelabs/wazero"
)

func TestRandomProgramsKeepTheirMeaning(t *testing.T) {
	const programs = 200
	e := newEngine(t, wazero.NewRuntimeConfig())
	trapped, shortcuts := 0, 0
	for seed := range uint64(programs) {
		module := randomModule(seed)
		if strings.Contains(e.requireSameMeaning(t, module, 0, 1, seed), "error") {
			trapped++
		}
		decoded, _ := decode(module, testTableEntries)
		for _, fn := range decoded.functions {
			shortcuts += len(slices.DeleteFunc(fn.edits, func(e edit) bool { return e.kind != branchTo || module[e.from] != opBr }))
		}
	}
	// The comparison means little unless the programs get somewhere.
	if trapped == 0 || trapped > programs/2 || shortcuts < programs || e.ticks < programs/10 {
		t.Errorf("%d programs trapped, %d jumps were shortened, and there were %d ticks", trapped, shortcuts, e.ticks)
	}
}

// A random module's functions, by index. Each takes an i32 and returns one,
// except pair, which returns two, and start. They call only higher indices.
const (
	fnMix = iota
	fnRun
	fnLastRandom = fnRun + 3
	fnPair       = fnLastRandom + 1
	fnLeaf       = fnPair + 1
	fnStart      = fnLeaf + 1
)

// Locals 0 and 1 are variables; each depth of nesting has a counter and a
// program counter after them.
const maxDepth = 3

type generator struct {
	*rand.Rand
	function int
}

func randomModule(seed uint64) []byte {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	one := asm.I32s(1)
	funcs := []asm.Func{{From: "env", Name: "mix", Params: one, Results: one}}
	for g.function = fnRun; g.function <= fnLastRandom; g.function++ {
		funcs = append(funcs, asm.Func{Params: one, Results: one, Locals: asm.I32s(1 + 2*maxDepth), Body: asm.Of(g.statements(0), g.expression(2))})
	}
	funcs[fnRun].Name = "run"
	funcs = append(funcs,
		asm.Func{Params: one, Results: asm.I32s(2), Body: asm.Of(asm.LocalGet, 0, asm.Invoke(fnMix, 3), asm.LocalGet, 0, asm.BrIf, 0, asm.Const(9), asm.Return)},
		asm.Func{Params: one, Results: one, Body: asm.Of(asm.LocalGet, 0, asm.Const(5), asm.Mul)},
		asm.Func{Body: asm.Of(asm.Invoke(fnLeaf, g.Int32()), asm.GlobalSet, 0)})
	return asm.Module{
		Funcs:   funcs,
		Start:   new(fnStart),
		Tables:  []asm.Code{{asm.FuncRef, 0, 4}, {asm.FuncRef, 1, 1, 9}},
		Globals: []asm.Code{asm.Of(asm.I32, 1, asm.Const(1), asm.End), {asm.FuncRef, 0, asm.RefFunc, fnLeaf, asm.End}},
		Elements: []asm.Code{
			asm.Of(0, asm.Const(0), asm.End, 4, fnLeaf, fnMix, fnLeaf, fnMix),
			{5, asm.FuncRef, 2, asm.RefFunc, fnMix, asm.End, asm.RefFunc, fnLeaf, asm.End},
			asm.Of(2, 1, asm.Const(0), asm.End, 0, 1, fnLeaf),
			{3, 0, 1, fnPair},
		},
		Data: []asm.Code{asm.At(8, "active"), asm.Of(1, "a passive segment of data")},
	}.Bytes()
}

func (g *generator) below(mask int32) asm.Code {
	return asm.Of(g.expression(1), asm.Const(mask), asm.And)
}

func (g *generator) expression(depth int) asm.Code {
	if depth == 0 {
		return []asm.Code{asm.Const(g.Int32()), asm.Const(g.Int32N(4)), {asm.LocalGet, 0}, {asm.LocalGet, 1}, {asm.GlobalGet, 0}}[g.IntN(5)]
	}
	operand := func() asm.Code { return g.expression(g.IntN(depth)) }
	switch g.IntN(10) {
	case 0:
		return asm.Of(operand(), asm.Const(0xfff), asm.And, asm.Load, 0, asm.U(g.IntN(300)))
	case 1:
		return asm.Of(operand(), asm.Call, fnPair, asm.Sub)
	case 2:
		return asm.Of(operand(), operand(), asm.Const(3), asm.And, asm.CallIndirect, fnLeaf, 0)
	case 3:
		return asm.Of(operand(), asm.If, asm.I32, operand(), asm.Else, operand(), asm.End)
	case 4:
		return asm.Of(operand(), asm.Vector, 17, operand(), asm.Vector, 28, g.IntN(4), asm.Vector, 27, g.IntN(4))
	case 5:
		return asm.Of(operand(), operand(), operand(), 0x1c, 1, asm.I32)
	case 6: // a loop with a parameter
		return asm.Of(operand(), asm.Loop, fnLeaf, asm.Const(1), asm.Add, asm.End)
	}
	return asm.Of(operand(), operand(), []int{asm.Add, asm.Sub, asm.Mul, asm.LtS, 0x73, 0x77}[g.IntN(6)])
}

func (g *generator) statements(depth int) (code asm.Code) {
	for range 1 + g.IntN(4) {
		code = append(code, g.statement(depth)...)
	}
	return code
}

func (g *generator) statement(depth int) asm.Code {
	counter := 2 + 2*depth
	switch choice := g.IntN(18); {
	case choice < 2 && depth < maxDepth:
		return asm.Of(g.expression(1), asm.If, asm.Void, g.statements(depth+1), asm.Else, g.statements(depth+1), asm.End)
	case choice < 4 && depth < maxDepth:
		return asm.Of(asm.Const(1+g.Int32N(6)), asm.LocalSet, counter, asm.Loop, asm.Void, g.statements(depth+1), countDown(counter), asm.BrIf, 0, asm.End)
	case choice < 7 && depth < maxDepth:
		return g.dispatchLoop(depth)
	case choice == 7 && g.function < fnLastRandom && depth < 2:
		return asm.Of(g.expression(1), asm.Call, g.function+1, asm.LocalSet, 1)
	case choice == 8:
		return asm.Of(g.below(31), asm.Eqz, asm.If, asm.Void, g.expression(1), asm.Return, asm.End)
	case choice == 9:
		return asm.Of(g.below(0xfff), g.expression(2), asm.Store, 0, 0)
	case choice == 10:
		return asm.Of(g.below(0xfff), g.below(0xfff), g.below(0x7fff), []asm.Code{{asm.Misc, asm.MemoryFill, 0}, {asm.Misc, asm.MemoryCopy, 0, 0}}[g.IntN(2)])
	case choice == 11:
		return asm.Of(g.below(0xfff), g.below(7), g.below(15), asm.Misc, asm.MemoryInit, 1, 0)
	case choice == 12:
		return []asm.Code{
			asm.Of(g.below(3), asm.RefFunc, []int{fnMix, fnLeaf}[g.IntN(2)], asm.TableSet, 0),
			asm.Of(g.below(1), asm.GlobalGet, 1, g.below(3), asm.Misc, asm.TableFill, 0),
			asm.Of(g.below(1), asm.Const(0), asm.Const(2), asm.Misc, asm.TableInit, 1, 0),
			asm.Of(g.below(3), asm.Const(0), asm.Const(1), asm.Misc, asm.TableCopy, 0, 1),
			asm.Of(asm.RefNull, asm.FuncRef, g.below(3), asm.Misc, asm.TableGrow, 1, asm.LocalSet, 1),
		}[g.IntN(5)]
	case choice == 13 && g.IntN(20) == 0:
		return asm.Of(asm.Const(1), g.below(3), asm.DivU, asm.Drop)
	case choice == 15 && depth == 0: // long enough to run out of fuel
		return asm.Of(asm.Const(5000), asm.LocalSet, counter, asm.Loop, asm.Void, g.expression(2), asm.LocalSet, 1, countDown(counter), asm.BrIf, 0, asm.End)
	case choice == 14:
		return asm.Of(g.expression(3), asm.GlobalSet, 0)
	}
	return asm.Of(g.expression(3), asm.LocalSet, g.IntN(2))
}

func countDown(counter int) asm.Code {
	return asm.Of(asm.LocalGet, counter, asm.Const(1), asm.Sub, asm.LocalTee, counter, asm.Const(0), 0x4a) // i32.gt_s
}

// dispatchLoop has the shape of a Go function, with jumps in both directions.
func (g *generator) dispatchLoop(depth int) asm.Code {
	counter, pc, blocks := 2+2*depth, 3+2*depth, 2+g.IntN(3)
	code := asm.Of(asm.Const(8), asm.LocalSet, counter, g.below(3), asm.LocalSet, pc, asm.Loop, asm.Void)
	for range blocks {
		code = asm.Of(code, asm.Block, asm.Void)
	}
	code = asm.Of(code, asm.LocalGet, pc, asm.BrTable, 5)
	for range 5 + 1 {
		code = asm.Of(code, g.IntN(blocks))
	}
	for open := blocks - 1; open >= 0; open-- {
		// The jump lies in two blocks of its own, where closed ones used to be.
		code = asm.Of(code, asm.End, g.statement(depth+1), asm.LocalGet, 1, asm.Const(3), asm.Mul, asm.LocalGet, pc, asm.Add, asm.Const(int32(open)), asm.Add, asm.LocalSet, 1,
			countDown(counter), asm.If, asm.Void, g.below(1), asm.If, asm.Void,
			asm.Const(g.Int32N(8)-1), asm.LocalSet, []int{pc, pc, pc, 0}[g.IntN(4)], asm.Br, open+2, asm.End, asm.End)
	}
	return asm.Of(code, asm.End)
}
