package guests

import (
	"io/fs"
	"slices"
	"time"

	"github.com/patchbay-host/patchbay/internal/dev/guests/asm"
)

const mib = 1 << 20

// Runaways returns every known way for a hook to outlast its budget, as plugins
// with the id "bad". Each does so on the turn "bad", and returns on the turn
// "ok". Puppet is the module of ./puppet.
func Runaways(puppet []byte) map[string]fs.FS {
	const helper = asm.Entry + 1
	one := asm.I32s(1)
	fill := func(size int32) asm.Code {
		return asm.Of(asm.Const(0), asm.Const(1), asm.Const(size), asm.Misc, asm.MemoryFill, 0)
	}
	minus := func(n int32) asm.Code { return asm.Of(asm.LocalGet, 0, asm.Const(n), asm.Sub, asm.Call, helper) }
	fib := asm.Func{Params: one, Results: one, Body: asm.Of(asm.LocalGet, 0, asm.Const(2), asm.LtS, asm.If, asm.I32, asm.LocalGet, 0, asm.Else, minus(1), minus(2), asm.Add, asm.End)}
	// Each of 30,000 frames returns into 60,000 square roots, with no loop or call.
	const toFloat, sqrt, toInt = 0xb8, 0x9f, 0xab
	unwind := asm.Func{Params: one, Results: one, Body: asm.Of(asm.LocalGet, 0, asm.If, asm.I32, minus(1), asm.Else, asm.Const(-1), asm.End,
		toFloat, slices.Repeat(asm.Code{sqrt}, 60_000), toInt)}
	unwinding := whenLong(1, asm.Of(asm.Invoke(helper, 30_000), asm.Drop), unwind)
	sleep := asm.Of(asm.Const(24), asm.Const64(int64(time.Hour)), asm.Store64, 0, 0, asm.Invoke(asm.PollOneoff, 0, 64, 1, 128), asm.Drop)
	write := asm.Of(asm.Const(4), asm.Const(512*mib), asm.Store, 0, 0, asm.Invoke(asm.FdWrite, 1, 0, 1, 8), asm.Drop)
	tables := whenLong(1, asm.Forever(asm.Const(0), asm.RefNull, asm.FuncRef, asm.Const(1_000_000), asm.Misc, asm.TableFill, 0))
	tables.Tables = []asm.Code{asm.Of(asm.FuncRef, 0, asm.U(1_000_000))}

	assembled := func(m asm.Module) fs.FS {
		return Folder("bad", m.Bytes(), Keys{"hooks": []string{"onTurnInput"}, "limits": Keys{"memoryMiB": 512}})
	}
	scripted := func(steps string) fs.FS {
		return puppetFolder("bad", puppet, map[string]string{"onTurnInput": steps}, nil)
	}
	return map[string]fs.FS{
		"a tight loop":                assembled(whenLong(1, asm.Forever())),
		"loop-free recursion":         assembled(whenLong(1, asm.Of(asm.Invoke(helper, 80), asm.Drop), fib)),
		"recursion in Go":             scripted("if bad; fib"),
		"a loop of one fill":          assembled(whenLong(1024, asm.Forever(fill(64*mib)))),
		"a loop of 3000 fills":        assembled(whenLong(1024, asm.Forever(slices.Repeat(fill(64*mib), 3000)))),
		"a loop of 512 MiB fills":     assembled(whenLong(8192, asm.Forever(fill(512*mib)))),
		"long code while unwinding":   assembled(unwinding),
		"a loop of random_get":        assembled(whenLong(1024, asm.Forever(asm.Invoke(asm.RandomGet, 0, 64*mib), asm.Drop))),
		"poll_oneoff for an hour":     assembled(whenLong(1, sleep)),
		"a sleep in Go":               scripted("if bad; sleep 3600000"),
		"a loop of fd_write":          assembled(whenLong(8192, asm.Forever(write))),
		"a loop of table.fill":        assembled(tables),
		"a loop of memory.grow":       assembled(whenLong(1, asm.Forever(asm.Const(0), asm.MemoryGrow, 0, asm.Drop))),
		"a hook that never completes": scripted("if bad; hang"),
	}
}

// whenLong misbehaves only if the turn's text has more than two bytes.
func whenLong(pages int, body asm.Code, more ...asm.Func) asm.Module {
	m := asm.Guest(asm.Of(asm.Const(2), asm.LocalGet, 2, asm.LtU, asm.If, asm.Void, body, asm.End), more...)
	m.Pages = pages
	return m
}
