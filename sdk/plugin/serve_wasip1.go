package plugin

import (
	"sync"
	"unsafe"

	"github.com/patchbay-host/patchbay/abi"
)

var (
	guest = NewGuest(Plugin{}, callHost)
	// calling is held from a host call until its result is read. A handle ends
	// when the export returns, so that must not happen in between.
	calling sync.Mutex
)

// Serve makes p answer the host's calls. Call it once, from init.
func Serve(p Plugin) { guest.plugin = p }

//go:wasmimport patchbay read
//go:noescape
func hostRead(handle uint32, to *byte)

//go:wasmimport patchbay reply
//go:noescape
func hostReply(json *byte, jsonLen uint32, body *byte, bodyLen uint32) //nolint:unused // entry calls it

//go:wasmimport patchbay call
//go:noescape
func hostCall(name string, json *byte, jsonLen uint32, body *byte, bodyLen uint32, returned *[3]uint32) uint32

//go:wasmexport patchbay_v1
func entry(nameLen, jsonLen, bodyLen uint32) uint32 { //nolint:unused // the host calls it
	status, reply := guest.Deliver(read(0, nameLen, jsonLen, bodyLen))
	calling.Lock()
	defer calling.Unlock()
	if reply != nil {
		hostReply(unsafe.SliceData(reply.JSON), uint32(len(reply.JSON)), unsafe.SliceData(reply.Body), uint32(len(reply.Body)))
	}
	return uint32(status)
}

func read(handle, nameLen, jsonLen, bodyLen uint32) abi.Message {
	buffer := make([]byte, nameLen+jsonLen+bodyLen)
	hostRead(handle, unsafe.SliceData(buffer))
	body := nameLen + jsonLen
	return abi.Message{Name: unsafe.String(unsafe.SliceData(buffer), nameLen), JSON: buffer[nameLen:body:body], Body: buffer[body:]}
}

func callHost(request abi.Message) (abi.Message, bool) {
	calling.Lock()
	defer calling.Unlock()
	var returned [3]uint32
	status := hostCall(request.Name, unsafe.SliceData(request.JSON), uint32(len(request.JSON)),
		unsafe.SliceData(request.Body), uint32(len(request.Body)), &returned)
	return read(returned[0], 0, returned[1], returned[2]), abi.Status(status) == abi.Done
}
