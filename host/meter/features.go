package meter

import "slices"

// feature is a proposal after WebAssembly 2.0 that compilers may turn on.
type feature struct {
	name string
	// clang and rustc are how to turn it off.
	clang, rustc string
	opcodes      []byte
}

var (
	tailCalls = feature{
		name: "tail calls", clang: "-mno-tail-call", rustc: "-C target-feature=-tail-call",
		opcodes: []byte{0x12, 0x13, 0x15}, // return_call, and its indirect and ref forms
	}
	threads = feature{
		name: "threads", clang: "-mno-atomics in place of -pthread", rustc: "-C target-feature=-atomics and a target without -threads",
		opcodes: []byte{0xfe}, // the prefix of every atomic instruction
	}
	exceptions = feature{
		name: "exceptions", clang: "-fno-exceptions in place of -fwasm-exceptions", rustc: "-C panic=abort",
		opcodes: []byte{0x06, 0x07, 0x08, 0x09, 0x0a, 0x18, 0x19, 0x1f}, // try, catch, throw and their kin, old and new
	}
)

// Where else those features show.
const (
	limitsShared     = 2 // a flag of a memory
	sectionTag       = 13
	kindMemory       = 2
	kindTag          = 4
	typeExceptionRef = 0x69
)

func (r *reader) refuse(f feature) {
	r.failf("the module uses %s, which the sandbox lacks (turn them off in clang with %s, or in rustc with %s)", f.name, f.clang, f.rustc)
}

// refuseOpcode names the feature that an instruction belongs to, if it knows one.
func (r *reader) refuseOpcode(op byte) {
	for _, f := range []feature{tailCalls, threads, exceptions} {
		if slices.Contains(f.opcodes, op) {
			r.refuse(f)
			return
		}
	}
	r.failf("opcode %#x is not in WebAssembly 2.0", op)
}

// refuseType is refuseOpcode for a type. What says where it stands.
func (r *reader) refuseType(what string, t byte) {
	if t == typeExceptionRef {
		r.refuse(exceptions)
		return
	}
	r.failf("%s type %#x is not in WebAssembly 2.0", what, t)
}
