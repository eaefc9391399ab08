//go:build wasip1

// Extism is the light work of ../hook as an Extism plugin. It uses the kernel's
// imports directly, eight bytes at a time, which is the widest that they offer.
package main

import (
	"encoding/binary"
	"strings"
	"unsafe"
)

//go:wasmimport extism:host/env input_length
func inputLength() uint64

//go:wasmimport extism:host/env input_load_u64
func inputWord(offset uint64) uint64

//go:wasmimport extism:host/env input_load_u8
func inputByte(offset uint64) uint32

//go:wasmimport extism:host/env alloc
func alloc(length uint64) uint64

//go:wasmimport extism:host/env store_u64
func storeWord(offset, word uint64)

//go:wasmimport extism:host/env store_u8
func storeByte(offset uint64, b uint32)

//go:wasmimport extism:host/env output_set
func setOutput(offset, length uint64)

//go:wasmexport hook
func hook() int32 {
	input := make([]byte, inputLength())
	at := 0
	for ; at+8 <= len(input); at += 8 {
		binary.LittleEndian.PutUint64(input[at:], inputWord(uint64(at)))
	}
	for ; at < len(input); at++ {
		input[at] = byte(inputByte(uint64(at)))
	}

	text := strings.ReplaceAll(unsafe.String(unsafe.SliceData(input), len(input)), "secret", "[hidden]")

	output, offset := unsafe.Slice(unsafe.StringData(text), len(text)), alloc(uint64(len(text)))
	for at = 0; at+8 <= len(output); at += 8 {
		storeWord(offset+uint64(at), binary.LittleEndian.Uint64(output[at:]))
	}
	for ; at < len(output); at++ {
		storeByte(offset+uint64(at), uint32(output[at]))
	}
	setOutput(offset, uint64(len(output)))
	return 0
}

func main() {}
