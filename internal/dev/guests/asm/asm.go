// Package asm assembles small WebAssembly modules, for tests of guests that no
// compiler would produce.
package asm

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// Value types, and the block type without any.
const (
	I32, I64, F32, F64, V128, FuncRef = 0x7f, 0x7e, 0x7d, 0x7c, 0x7b, 0x70

	Void = 0x40
)

// The opcodes that tests spell out.
const (
	Unreachable, Block, Loop, If, Else, End    = 0x00, 0x02, 0x03, 0x04, 0x05, 0x0b
	Br, BrIf, BrTable, Return                  = 0x0c, 0x0d, 0x0e, 0x0f
	Call, CallIndirect, Drop, Select           = 0x10, 0x11, 0x1a, 0x1b
	LocalGet, LocalSet, LocalTee               = 0x20, 0x21, 0x22
	GlobalGet, GlobalSet, TableGet, TableSet   = 0x23, 0x24, 0x25, 0x26
	Load, Store, Store64, MemoryGrow           = 0x28, 0x36, 0x37, 0x40
	Eqz, LtS, LtU, Add, Sub, Mul, DivU, And    = 0x45, 0x48, 0x49, 0x6a, 0x6b, 0x6c, 0x6e, 0x71
	RefNull, RefIsNull, RefFunc, Misc, Vector  = 0xd0, 0xd1, 0xd2, 0xfc, 0xfd
	MemoryInit, MemoryCopy, MemoryFill         = 8, 10, 11
	TableInit, TableCopy, TableGrow, TableFill = 12, 14, 15, 17
)

// Code is instructions, or any other part of a module.
type Code []byte

// Of joins parts: Code as it is, an int as one byte, a string with its length.
func Of(parts ...any) (c Code) {
	for _, part := range parts {
		switch part := part.(type) {
		case Code:
			c = append(c, part...)
		case int:
			c = append(c, byte(part))
		case string:
			c = append(append(c, U(len(part))...), part...)
		default:
			panic(fmt.Sprintf("cannot assemble a %T", part))
		}
	}
	return c
}

// U is an unsigned integer.
func U(n int) Code { return binary.AppendUvarint(nil, uint64(n)) }

// Const is i32.const.
func Const(n int32) Code { return signed(0x41, int64(n)) }

// Const64 is i64.const.
func Const64(n int64) Code { return signed(0x42, n) }

func signed(op byte, n int64) Code {
	c := Code{op}
	for ; n < -64 || n > 63; n >>= 7 {
		c = append(c, byte(n)|0x80)
	}
	return append(c, byte(n)&0x7f)
}

// Forever repeats body without end.
func Forever(body ...any) Code { return Of(Loop, Void, Of(body...), Br, 0, End) }

// I32s is a list of n i32 types.
func I32s(n int) Code { return slices.Repeat(Code{I32}, n) }

// Func is a function: imported if it has a From, and exported under its Name
// otherwise. Imports must come first. Its type has the same index as itself.
type Func struct {
	From, Name              string
	Params, Results, Locals Code
	Body                    Code // without the final end
}

// Module is a module with one exported memory. Lists hold encoded entries.
type Module struct {
	Funcs                           []Func
	Pages                           int
	Tables, Globals, Elements, Data []Code
	Start                           *int
}

// Bytes returns the module in the binary format.
func (m Module) Bytes() []byte {
	var types, imports, functions, bodies, names []Code
	exports := []Code{Of("memory", 2, 0)}
	for i, f := range m.Funcs {
		types = append(types, Of(0x60, string(f.Params), string(f.Results)))
		if f.From != "" {
			imports = append(imports, Of(f.From, f.Name, 0, U(i)))
			continue
		}
		var locals []Code
		for _, t := range f.Locals {
			locals = append(locals, Code{1, t})
		}
		functions, bodies = append(functions, U(i)), append(bodies, Of(string(Of(vector(locals), f.Body, End))))
		if f.Name != "" {
			exports, names = append(exports, Of(f.Name, 0, U(i))), append(names, Of(U(i), f.Name))
		}
	}
	section := func(id int, entries []Code) Code { return Of(id, string(vector(entries))) }
	var start Code
	if m.Start != nil {
		start = Of(8, string(U(*m.Start)))
	}
	return Of(Code("\x00asm\x01\x00\x00\x00"), section(1, types), section(2, imports), section(3, functions), section(4, m.Tables),
		section(5, []Code{Of(0, U(max(m.Pages, 1)))}), section(6, m.Globals), section(7, exports), start, section(9, m.Elements),
		12, string(U(len(m.Data))), section(10, bodies), section(11, m.Data), 0, string(Of("name", section(1, names))))
}

func vector(entries []Code) Code { return append(U(len(entries)), slices.Concat(entries...)...) }
