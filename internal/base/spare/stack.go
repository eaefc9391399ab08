package spare

// GrowStack gives a fresh goroutine, in one step, the stack that deep work needs.
// Left to itself it doubles several times, and each time moves all its frames.
//
//go:noinline
func GrowStack() {
	var room [24 << 10]byte
	keep(room[:])
}

//go:noinline
func keep([]byte) {}
