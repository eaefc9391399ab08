// Code generated from capabilities.json by go generate. DO NOT EDIT.

package topics

import (
	"encoding/json"
)

// OnConnect is the input of onConnect: Learn that a board announced itself. Repeated for a fresh instance and after a change of settings.
type OnConnect struct {
	// The board.
	DeviceID string `json:"deviceId"`
}

// Topic is the hook's name.
func (OnConnect) Topic() string { return "onConnect" }

// OnDisconnect is the input of onDisconnect: Learn that a board went away.
type OnDisconnect struct {
	// The board.
	DeviceID string `json:"deviceId"`
}

// Topic is the hook's name.
func (OnDisconnect) Topic() string { return "onDisconnect" }

// OnEvent is the input of onEvent: Receive the board events that the manifest lists.
type OnEvent struct {
	// The board.
	DeviceID string `json:"deviceId"`
	Event    Event  `json:"event"`
}

// Topic is the hook's name.
func (OnEvent) Topic() string { return "onEvent" }

// OnJob is the input of onJob: Follow every job, with its instruction and result. The event "created" is not raised for a job that a plugin makes.
type OnJob[Job any] struct {
	// One of ["created" "confirmed" "started" "progress" "retrying" "completed" "handed_off" "failed" "cancelled"].
	Type string `json:"type"`
	Job  Job    `json:"job,omitzero"`
}

// Topic is the hook's name.
func (OnJob[Job]) Topic() string { return "onJob" }

// OnTurnInput is the input of onTurnInput: Rewrite any instruction before an assistant runs it as the owner.
type OnTurnInput[Job any] struct {
	Job     Job    `json:"job,omitzero"`
	AgentID string `json:"agentId"`
}

// Topic is the hook's name.
func (OnTurnInput[Job]) Topic() string { return "onTurnInput" }

// AppendJSON appends what json.Marshal would return.
func (in OnTurnInput[Job]) AppendJSON(to []byte) []byte {
	to = append(to, '{')
	to = appendUnlessZero(to, `"job":`, in.Job)
	to = appendString(to, `"agentId":`, in.AgentID)
	return append(to, '}')
}

// OnTurnOutput is the input of onTurnOutput: Rewrite any assistant's answer before it is stored and shown.
type OnTurnOutput[Job any] struct {
	Job     Job    `json:"job,omitzero"`
	AgentID string `json:"agentId"`
	// One of ["completed"].
	Status string `json:"status"`
}

// Topic is the hook's name.
func (OnTurnOutput[Job]) Topic() string { return "onTurnOutput" }

// AppendJSON appends what json.Marshal would return.
func (in OnTurnOutput[Job]) AppendJSON(to []byte) []byte {
	to = append(to, '{')
	to = appendUnlessZero(to, `"job":`, in.Job)
	to = appendString(to, `"agentId":`, in.AgentID)
	to = appendString(to, `"status":`, in.Status)
	return append(to, '}')
}

// Probe is the input of probe: Say whether the plugin can work now. While it cannot, it gets no events, turns or calls.
type Probe struct {
}

// Topic is the hook's name.
func (Probe) Topic() string { return "probe" }

// OnTimer is the input of onTimer: A timer is due.
type OnTimer struct {
	ID int64 `json:"id"`
}

// Topic is the hook's name.
func (OnTimer) Topic() string { return "onTimer" }

// OnResult is the input of onResult: A call begun with call.start has ended. The body is the result's.
type OnResult[Failure any] struct {
	Ticket int64 `json:"ticket"`
	// The operation's output.
	Result json.RawMessage `json:"result,omitzero"`
	Error  Failure         `json:"error,omitzero"`
}

// Topic is the hook's name.
func (OnResult[Failure]) Topic() string { return "onResult" }

// OnCancel is the input of onCancel: The caller of a pending call has left; callId is that call's.
type OnCancel struct {
}

// Topic is the hook's name.
func (OnCancel) Topic() string { return "onCancel" }

// OnDevice is the input of onDevice: Hear when a USB device is plugged in, connected, disconnected or unplugged.
type OnDevice[MediaDevice any] struct {
	// One of ["plugged" "connected" "disconnected" "unplugged"].
	Type   string      `json:"type"`
	Device MediaDevice `json:"device,omitzero"`
}

// Topic is the hook's name.
func (OnDevice[MediaDevice]) Topic() string { return "onDevice" }

// OnTransfer is the input of onTransfer: Follow every file transfer, with its paths and progress.
type OnTransfer[Transfer any] struct {
	Operation Transfer `json:"operation,omitzero"`
}

// Topic is the hook's name.
func (OnTransfer[Transfer]) Topic() string { return "onTransfer" }

// Event: Something that happened on a board.
type Event struct {
	Name   string `json:"name"`
	Fields Fields `json:"fields"`
}

// Fields: The arguments of a board command or event.
type Fields map[string]string
