package meter

import "encoding/binary"

// edit replaces source[from:to], which may be empty.
type edit struct {
	from, to int
	kind     editKind
	operand  uint32
}

type editKind byte

const (
	shiftFunction    editKind = iota // operand: a function index, before the tick import
	insertCheckpoint                 // no operand
	callHelper                       // operand: which helper
	branchTo                         // operand: a depth
	insertBypass                     // operand: which of the function's dispatch loops
)

// code is a module under construction.
type code []byte

func (c code) op(bytes ...byte) code { return append(c, bytes...) }
func (c code) u32(n uint32) code     { return binary.AppendUvarint(c, uint64(n)) }
func (c code) sized(b []byte) code   { return append(c.u32(uint32(len(b))), b...) }

func (c code) signed(n int64) code {
	for ; n < -64 || n > 63; n >>= 7 {
		c = append(c, byte(n)|0x80)
	}
	return append(c, byte(n)&0x7f)
}

func (c code) i32(n uint32) code { return c.op(opI32Const).signed(int64(int32(n))) }

// encoder writes the metered module. Everything new is appended to its index
// space, so only defined functions move: by one, behind the tick import.
type encoder struct {
	*module
	newTypes  code
	typeCount uint32
}

func (m *module) encode() []byte {
	e := &encoder{module: m, typeCount: uint32(len(m.results))}
	var signatures code
	helperTypes := make([]uint32, len(helpers))
	for i, h := range helpers {
		helperTypes[i] = e.addType(h.parameters, h.results)
		signatures = signatures.u32(helperTypes[i])
	}
	tick := code{}.sized([]byte(TickModule)).sized([]byte(TickName)).op(kindFunction).u32(helperTypes[helperRefill])
	fuel := code{typeI32, 1}.i32(quantum).op(opEnd)
	bodies := e.bodies() // may add types

	out := append(make(code, 0, len(m.source)+len(m.source)/4), header...)
	for _, id := range sectionOrder {
		var content code
		switch id {
		case sectionType:
			content = e.extended(id, e.typeCount-uint32(len(m.results)), e.newTypes)
		case sectionImport:
			content = e.extended(id, 1, tick)
		case sectionFunction:
			content = e.extended(id, uint32(len(helpers)), signatures)
		case sectionTable:
			content = e.boundedTables()
		case sectionGlobal:
			content = e.extended(id, 1, fuel)
		case sectionExport:
			content = e.exports()
		case sectionElement:
			content = e.extended(id, 0, nil)
		case sectionCode:
			content = bodies
		case sectionStart:
			continue
		default:
			out = append(out, m.sections[id].whole...)
			continue
		}
		out = out.op(id).sized(content)
	}
	return out.op(sectionCustom).sized(e.nameSection())
}

func (e *encoder) addType(parameters, results []byte) uint32 {
	e.newTypes = e.newTypes.op(typeFunction).sized(parameters).sized(results)
	e.typeCount++
	return e.typeCount - 1
}

func (e *encoder) shifted(function uint32) uint32 {
	if function < e.imports {
		return function
	}
	return function + 1
}

func (e *encoder) helperIndex(helper uint32) uint32 {
	return e.imports + 1 + uint32(len(e.functions)) + helper
}

// extended returns a section's entries, edited, with count more after them.
func (e *encoder) extended(id byte, count uint32, entries code) code {
	s := &e.sections[id]
	return append(e.edited(code{}.u32(s.count+count), s.stretch, nil), entries...)
}

func (e *encoder) edited(out code, s stretch, checkpoint code, dispatches ...*dispatch) code {
	copied := s.from
	for _, edit := range s.edits {
		out = append(out, e.source[copied:edit.from]...)
		copied = edit.to
		switch edit.kind {
		case shiftFunction:
			out = out.u32(e.shifted(edit.operand))
		case insertCheckpoint:
			out = append(out, checkpoint...)
		case callHelper:
			out = out.op(opCall).u32(e.helperIndex(edit.operand))
		case branchTo:
			out = out.op(opBr).u32(edit.operand)
		case insertBypass:
			out = dispatches[edit.operand].bypass(out)
		}
	}
	return append(out, e.source[copied:s.to]...)
}

// boundedTables shares the entries that are left among the tables, as maxima.
func (e *encoder) boundedTables() code {
	out := code{}.u32(uint32(len(e.tables)))
	for _, t := range e.tables {
		share := e.tableEntries / uint32(len(e.tables))
		out = out.op(t.kind, 1).u32(t.min).u32(min(t.max, t.min+share))
	}
	return out
}

func (e *encoder) exports() code {
	if e.start == nil {
		return e.extended(sectionExport, 0, nil)
	}
	return e.extended(sectionExport, 1, code{}.sized([]byte(StartExport)).op(kindFunction).u32(e.shifted(*e.start)))
}

func (e *encoder) bodies() code {
	out := make(code, 0, len(e.sections[sectionCode].whole)*5/4).u32(uint32(len(e.functions) + len(helpers)))
	var body code
	for i := range e.functions {
		body = e.body(body[:0], &e.functions[i])
		out = out.sized(body)
	}
	for _, h := range helpers {
		out = out.sized(h.body(e, code{0}).op(opEnd))
	}
	return out
}

func (e *encoder) body(out code, fn *function) code {
	checkpoint := e.burn(code{}.op(opGlobalGet).u32(e.globals).i32(fn.span))
	out = append(out, fn.locals...)
	// Recursion needs no loop, so entry is a checkpoint, unless the caller's
	// charge for the call already covers the whole function.
	if fn.calls || fn.span > callWork {
		out = append(out, checkpoint...)
	}
	if !fn.calls {
		return e.edited(out, fn.stretch, checkpoint, fn.dispatches...).op(opEnd)
	}
	// Unwinding a deep recursion passes no entry and no loop, so exit is a
	// checkpoint too. The new block stands where the function's label was.
	out = e.blockReturning(out, e.results[fn.signature])
	out = e.edited(out, fn.stretch, checkpoint, fn.dispatches...).op(opEnd)
	return append(out, checkpoint...).op(opEnd)
}

func (e *encoder) blockReturning(out code, results []byte) code {
	switch len(results) {
	case 0:
		return out.op(opBlock, typeVoid)
	case 1:
		return out.op(opBlock, results[0])
	}
	return out.op(opBlock).signed(int64(e.addType(nil, results)))
}

// burn finishes a checkpoint, given code that pushes the fuel and the cost.
func (e *encoder) burn(out code) code {
	return out.op(opI32Sub, opGlobalSet).u32(e.globals).
		op(opGlobalGet).u32(e.globals).i32(0).op(opI32LtS).
		op(opIf, typeVoid, opCall).u32(e.helperIndex(helperRefill)).op(opEnd)
}

func (e *encoder) nameSection() code {
	names := code{}.u32(uint32(len(e.names) + len(helpers)))
	for _, n := range e.names {
		names = names.u32(e.shifted(n.index)).sized([]byte(n.name))
	}
	for i, h := range helpers {
		names = names.u32(e.helperIndex(uint32(i))).sized([]byte(TickModule + "." + h.name))
	}
	return code{}.sized([]byte("name")).op(nameFunction).sized(names)
}
