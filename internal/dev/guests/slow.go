package guests

import (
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

// SlowToLoad returns a guest with n types of about a thousand values each. At
// every load, wazero compiles an entry for each.
func SlowToLoad(n int) []byte {
	const wide = 1000
	var functions []asm.Func
	for i := range n {
		functions = append(functions, asm.Func{Params: asm.I32s(wide - i), Body: asm.Of(asm.Unreachable)})
	}
	return asm.Guest(nil, functions...).Bytes()
}
