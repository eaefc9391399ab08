// Package abi is the contract between the host and a guest: the names and
// numbers that cross the WebAssembly boundary, and the error that every
// surface of patchbay returns. docs/abi.md describes the protocol.
package abi

// Version is the only manifest apiVersion that this contract describes.
const Version = 1

// What a guest exports, and the module that it imports from.
const (
	ExportMemory     = "memory"
	ExportInitialize = "_initialize"
	ExportEntry      = "patchbay_v1"
	ImportModule     = "patchbay"
)

// Status is the result of the guest's entry point and of patchbay.call.
type Status uint32

// The statuses. Only a guest answers Pending.
const (
	Done    Status = 0
	Pending Status = 1
	Failed  Status = 2
)

// Hooks, which a guest receives only if its manifest declares them.
const (
	OnStart      = "onStart"
	OnConnect    = "onConnect"
	OnDisconnect = "onDisconnect"
	OnEvent      = "onEvent"
	OnJob        = "onJob"
	OnTurnInput  = "onTurnInput"
	OnTurnOutput = "onTurnOutput"
	OnDevice     = "onDevice"
	OnTransfer   = "onTransfer"
	OnPrompt     = "onPrompt"
	OnToolCall   = "onToolCall"
	OnToolResult = "onToolResult"
	OnSession    = "onSession"
	Probe        = "probe"

	OnSessionStart = "onSessionStart"
	OnStop         = "onStop"
)

// Wake-ups, which a guest brings upon itself and need no declaration.
const (
	OnTimer  = "onTimer"
	OnResult = "onResult"
	OnCancel = "onCancel"
)

// OperationPrefix and an operation's id make the name of a call to it.
const OperationPrefix = "op:"

// Message is what crosses the boundary in either direction. Text and audio
// travel in Body so that they are never escaped.
type Message struct {
	Name string
	JSON []byte // an object; empty means {}
	Body []byte
}

// Size is the number of bytes that m occupies in a guest's memory.
func (m Message) Size() int { return len(m.Name) + len(m.JSON) + len(m.Body) }
