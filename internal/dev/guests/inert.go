package guests

import "slices"

// Inert returns the smallest guest there is, which answers every message with
// nothing and compiles at once. If broken, it traps as it starts.
func Inert(broken bool) []byte {
	section := func(id byte, content ...byte) []byte { return append([]byte{id, byte(len(content))}, content...) }
	export := func(name string, kind, index byte) []byte {
		return slices.Concat([]byte{byte(len(name))}, []byte(name), []byte{kind, index})
	}
	const i32, nop, unreachable, i32Const, end = 0x7f, 0x01, 0x00, 0x41, 0x0b
	start := byte(nop)
	if broken {
		start = unreachable
	}
	return slices.Concat(
		[]byte("\x00asm\x01\x00\x00\x00"),
		section(1, 2, 0x60, 3, i32, i32, i32, 1, i32, 0x60, 0, 0), // the two functions' types
		section(3, 2, 0, 1),
		section(5, 1, 0, 1), // one page of memory
		section(7, slices.Concat([]byte{3}, export("memory", 2, 0), export("patchbay_v1", 0, 0), export("_initialize", 0, 1))...),
		section(10, 2, 4, 0, i32Const, 0, end, 3, 0, start, end),
	)
}
