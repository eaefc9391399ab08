package meter

import (
	"encoding/binary"
	"fmt"
	"math"
)

// reader walks part of a module. Its first error sticks and exhausts it, so
// callers check once, after a whole construct.
type reader struct {
	module   []byte
	pos, end int
	err      error
}

func (r *reader) more() bool { return r.pos < r.end }

func (r *reader) failf(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("at byte %#x: %s", r.pos, fmt.Sprintf(format, args...))
	}
	r.pos = r.end
}

func (r *reader) take(n uint32) []byte {
	if int64(n) > int64(r.end-r.pos) {
		r.failf("the module is cut short")
		return nil
	}
	r.pos += int(n)
	return r.module[r.pos-int(n) : r.pos]
}

func (r *reader) byte() byte {
	if !r.more() {
		r.failf("the module is cut short")
		return 0
	}
	r.pos++
	return r.module[r.pos-1]
}

func (r *reader) u32() uint32 {
	value, size := binary.Uvarint(r.module[r.pos:r.end])
	if size <= 0 || size > binary.MaxVarintLen32 || value > math.MaxUint32 {
		r.failf("malformed or missing integer")
		return 0
	}
	r.pos += size
	return uint32(value)
}

// signed reads a signed LEB128 of any width; validation checks its range.
func (r *reader) signed() int64 {
	var value int64
	for shift := 0; shift < 70; shift += 7 {
		b := r.byte()
		value |= int64(b&0x7f) << shift
		if b&0x80 == 0 {
			if b&0x40 != 0 {
				value |= -1 << (shift + 7)
			}
			return value
		}
	}
	r.failf("malformed integer")
	return 0
}

// count reads a vector's length, which cannot exceed the bytes that are left.
func (r *reader) count(what string, limit uint32) uint32 {
	n := r.u32()
	switch {
	case n > limit:
		r.failf("%d %s; the limit is %d", n, what, limit)
	case int64(n) > int64(r.end-r.pos):
		r.failf("the module is cut short: %d %s do not fit", n, what)
	default:
		return n
	}
	return 0
}

func (r *reader) name() string { return string(r.take(r.u32())) }

// sized hands the next length-prefixed stretch to read, which must use it up.
func (r *reader) sized(read func(*reader)) {
	size := len(r.take(r.u32()))
	if r.err != nil {
		return
	}
	inner := reader{module: r.module, pos: r.pos - size, end: r.pos}
	if read(&inner); inner.more() {
		inner.failf("%d stray bytes", inner.end-inner.pos)
	}
	if inner.err != nil {
		r.err, r.pos = inner.err, r.end
	}
}

func (r *reader) valueType() byte {
	t := r.byte()
	if !isValueType(t) {
		r.refuseType("value", t)
	}
	return t
}

func isValueType(t byte) bool {
	return t >= typeV128 && t <= typeI32 || t == typeFuncRef || t == typeExternRef
}
