package asm

// The functions of a [Guest], by index. Those that a test adds follow Entry.
const (
	Read = iota
	Reply
	HostCall
	RandomGet
	PollOneoff
	FdWrite
	ProcExit
	Entry
)

// Guest returns a module that speaks the ABI. Its entry point runs body, with
// the lengths of the name, JSON and body in locals 0 to 2 and local 3 spare,
// and returns 0 if body does not return.
func Guest(body Code, more ...Func) Module {
	const wasi = "wasi_snapshot_preview1"
	return Module{Pages: 64, Funcs: append([]Func{
		Read:       {From: "patchbay", Name: "read", Params: I32s(2)},
		Reply:      {From: "patchbay", Name: "reply", Params: I32s(4)},
		HostCall:   {From: "patchbay", Name: "call", Params: I32s(7), Results: I32s(1)},
		RandomGet:  {From: wasi, Name: "random_get", Params: I32s(2), Results: I32s(1)},
		PollOneoff: {From: wasi, Name: "poll_oneoff", Params: I32s(4), Results: I32s(1)},
		FdWrite:    {From: wasi, Name: "fd_write", Params: I32s(4), Results: I32s(1)},
		ProcExit:   {From: wasi, Name: "proc_exit", Params: I32s(1)},
		Entry:      {Name: "patchbay_v1", Params: I32s(3), Results: I32s(1), Locals: I32s(1), Body: Of(body, Const(0))},
	}, more...)}
}

// Invoke calls a function with constant arguments.
func Invoke(function int, args ...int32) (c Code) {
	for _, arg := range args {
		c = append(c, Const(arg)...)
	}
	return Of(c, Call, U(function))
}

// At is a data segment that puts text at an address.
func At(address int32, text string) Code { return Of(0, Const(address), End, text) }
