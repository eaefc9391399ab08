package meter

// The functions that the meter appends to every module, by index.
const (
	helperRefill = iota
	helperCharge
	helperFill
	helperCopy
)

// chunk is the most that one memory.fill or memory.copy moves. An instruction
// cannot be interrupted, and filling 512 MiB of fresh pages takes longer than
// a guest may overshoot its budget.
const chunk = 1 << 20

type helper struct {
	name                string
	parameters, results []byte
	body                func(*encoder, code) code
}

var helpers = []helper{
	helperRefill: {"refill", nil, nil, (*encoder).refill},
	helperCharge: {"charge", []byte{typeI32}, []byte{typeI32}, (*encoder).charge},
	helperFill:   {"fill", []byte{typeI32, typeI32, typeI32}, nil, (*encoder).fill},
	helperCopy:   {"copy", []byte{typeI32, typeI32, typeI32}, nil, (*encoder).copy},
}

// The parameters of fill and copy. For fill, source is the byte to write.
const (
	destination = iota
	source
	length
)

func (e *encoder) refill(out code) code {
	return out.op(opCall).u32(e.imports).i32(quantum).op(opGlobalSet).u32(e.globals)
}

// charge pays for a length and returns it, for the instruction that follows.
func (e *encoder) charge(out code) code {
	return e.payFor(out, 0).op(opLocalGet, 0)
}

// payFor burns a unit for every four of the count in local, which keeps the
// cost positive as a signed number.
func (e *encoder) payFor(out code, local byte) code {
	return e.burn(out.op(opGlobalGet).u32(e.globals).op(opLocalGet, local).i32(2).op(opI32ShrU))
}

func (e *encoder) fill(out code) code {
	if e.sections[sectionMemory].count == 0 {
		return out
	}
	fill := code{opMisc, miscMemoryFill, 0}
	step := code{opLocalGet, destination, opLocalGet, source}.i32(chunk).op(fill...).
		move(destination, opI32Add).move(length, opI32Sub)
	return e.finish(e.whileLong(out, step), fill)
}

func (e *encoder) copy(out code) code {
	if e.sections[sectionMemory].count == 0 {
		return out
	}
	memmove := code{opMisc, miscMemoryCopy, 0, 0}
	forwards := code{opLocalGet, destination, opLocalGet, source}.i32(chunk).op(memmove...).
		move(destination, opI32Add).move(source, opI32Add).move(length, opI32Sub)
	// Ranges may overlap, so a copy to a higher address starts at the end.
	backwards := code{}.move(length, opI32Sub).
		op(opLocalGet, destination, opLocalGet, length, opI32Add).
		op(opLocalGet, source, opLocalGet, length, opI32Add).i32(chunk).op(memmove...)
	step := code{opLocalGet, destination, opLocalGet, source, opI32GtU, opIf, typeVoid}.
		op(backwards...).op(opElse).op(forwards...).op(opEnd)
	return e.finish(e.whileLong(out, step), memmove)
}

// move adds a chunk to a local, or subtracts one.
func (c code) move(local, op byte) code {
	return c.op(opLocalGet, local).i32(chunk).op(op, opLocalSet, local)
}

// whileLong repeats step, and ticks, while more than a chunk remains. An
// operation that is out of bounds still traps, at some chunk or at the rest.
func (e *encoder) whileLong(out, step code) code {
	return out.op(opLoop, typeVoid, opLocalGet, length).i32(chunk).op(opI32GtU, opIf, typeVoid).
		op(step...).op(opCall).u32(e.helperIndex(helperRefill)).op(opBr, 1, opEnd, opEnd)
}

func (e *encoder) finish(out, operation code) code {
	out = out.op(opLocalGet, destination, opLocalGet, source, opLocalGet, length).op(operation...)
	return e.payFor(out, length)
}
