package guests

import (
	"slices"

	"github.com/patchbay-host/patchbay/internal/dev/guests/asm"
)

// SlowToCompile returns a guest with one function of n locals and n ifs, whose
// compiling takes time and memory in proportion to n squared. With n at 20,000
// that is minutes and gigabytes.
func SlowToCompile(n int) []byte {
	var body asm.Code
	for local := 1; local <= n; local++ {
		body = append(body, asm.Of(asm.LocalGet, 0, asm.If, asm.Void, asm.Const(1), asm.LocalSet, asm.U(local), asm.End)...)
	}
	body = append(body, asm.Const(0)...)
	for local := 1; local <= n; local++ {
		body = append(body, asm.Of(asm.LocalGet, asm.U(local), asm.Add)...)
	}
	return asm.Guest(nil, asm.Func{Name: "slow", Params: asm.I32s(1), Results: asm.I32s(1), Locals: asm.I32s(n), Body: body}).Bytes()
}

// SlowToLoad returns a guest with n calls, of a thousand values each, that are
// never reached. They are quick to compile, and slow to validate.
func SlowToLoad(n int) []byte {
	const wide, self = 1000, asm.Entry + 1
	body := asm.Of(asm.Unreachable, slices.Repeat(asm.Of(asm.Call, self), n))
	return asm.Guest(nil, asm.Func{Params: asm.I32s(wide), Results: asm.I32s(wide), Body: body}).Bytes()
}
