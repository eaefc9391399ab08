// Package plugintest runs a [plugin.Plugin] in an ordinary Go test, against a
// fake host, with no WebAssembly involved.
//
// The fake keeps storage, jobs and timers, and records commands. It enforces
// no grants, schemas or budgets; "patchbay try" does that.
package plugintest

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/sdk/plugin"
)

// The fake's one board and one assistant.
const (
	DeviceID = "virtual"
	AgentID  = "echo"
)

// Host is a fake host with one plugin. It is not safe for concurrent use.
type Host struct {
	// Settings and Storage may be set before a call, and read after it.
	Settings map[string]string
	Storage  map[string]json.RawMessage
	// Jobs, Commands and Logs are what the plugin has made, oldest first.
	Jobs     []plugin.Job
	Commands []Command
	Logs     []string

	guest    *plugin.Guest
	handlers map[string]handler
	calls    map[int64]*Call
	agenda   []wakeUp // soonest first
	now      time.Duration
	lastID   int64
}

// Command is something that the plugin sent to a board.
type Command struct {
	plugin.Command
	DeviceID string
	Audio    []byte
}

// Call is a hook or operation, which may still be pending.
type Call struct {
	// Done is false while the call is pending.
	Done bool
	Err  error
	// Text is a turn's text after the hook.
	Text string
	// Output is an operation's answer or a verdict, and Values what a stream has emitted.
	Output json.RawMessage
	Values []json.RawMessage

	host *Host
	id   int64
	hook string
}

type wakeUp struct {
	due, period time.Duration
	id          int64
	hook        string
	members     map[string]any
}

// New returns a host that runs p.
func New(p plugin.Plugin) *Host {
	h := &Host{Settings: map[string]string{}, Storage: map[string]json.RawMessage{}, calls: map[int64]*Call{}}
	h.guest, h.handlers = plugin.NewGuest(p, h.answer), h.builtIn()
	return h
}

// Handle sets how the host answers an operation, in place of any built-in
// answer. Name another plugin's as "plugin.id/operation".
func (h *Host) Handle(operation string, answer func(input json.RawMessage) (output any, err error)) {
	h.handlers[operation] = func(request abi.Message) (any, error) { return answer(request.JSON) }
}

// Hook delivers any hook, with input as its JSON, and returns its error.
func (h *Host) Hook(name string, input any) error { return h.deliver(name, input, "").Err }

// Raise delivers onEvent from the fake's board.
func (h *Host) Raise(event string) error {
	return h.Hook(abi.OnEvent, plugin.OnEventInput{DeviceID: DeviceID, Event: plugin.Event{Name: event}})
}

// Finish completes one of Jobs with a result, and delivers onJob for that.
func (h *Host) Finish(jobID, result string) error {
	job, err := h.job(jobID)
	if err != nil {
		return err
	}
	job.Status, job.Result = "completed", result
	return h.Hook(abi.OnJob, plugin.OnJobInput{Type: job.Status, Job: *job})
}

// TurnInput delivers onTurnInput.
func (h *Host) TurnInput(instruction string) *Call {
	return h.deliver(abi.OnTurnInput, map[string]any{"agentId": AgentID, "job": plugin.Job{Instruction: instruction, Provider: AgentID}}, instruction)
}

// TurnOutput delivers onTurnOutput.
func (h *Host) TurnOutput(result string) *Call {
	return h.deliver(abi.OnTurnOutput, map[string]any{"agentId": AgentID, "job": plugin.Job{Provider: AgentID}}, result)
}

// Invoke calls one of the plugin's operations, once or stream, as the owner.
func (h *Host) Invoke(operation string, input any) *Call {
	return h.deliver(abi.OperationPrefix+operation, map[string]any{"caller": plugin.Caller{Kind: "owner"}, "input": input}, "")
}

// Cancel is the caller leaving a pending call.
func (c *Call) Cancel() {
	c.finish(abi.Errorf(abi.Cancelled, "the call was cancelled"))
	c.host.guest.Deliver(abi.Message{Name: abi.OnCancel, JSON: encode(map[string]int64{"callId": c.id})})
}

// Advance moves the host's clock, delivering timers and the results of
// [plugin.Bridge.Start] as they come due. It stops at the first that fails.
// It does not affect time.Now.
func (h *Host) Advance(d time.Duration) error {
	end := h.now + d
	for len(h.agenda) > 0 && h.agenda[0].due <= end {
		next := h.agenda[0]
		h.agenda, h.now = h.agenda[1:], next.due
		if next.period > 0 {
			next.due += next.period
			h.schedule(next)
		}
		if err := h.Hook(next.hook, next.members); err != nil {
			return err
		}
	}
	h.now = end
	return nil
}

func (h *Host) schedule(w wakeUp) {
	h.agenda = append(h.agenda, w)
	slices.SortStableFunc(h.agenda, func(a, b wakeUp) int { return cmp.Compare(a.due, b.due) })
}

func (h *Host) nextID() int64 {
	h.lastID++
	return h.lastID
}

func (h *Host) deliver(name string, input any, body string) *Call {
	c := &Call{Text: body, host: h, id: h.nextID(), hook: name}
	h.calls[c.id] = c
	members := map[string]json.RawMessage{}
	if input != nil {
		if err := json.Unmarshal(encode(input), &members); err != nil {
			c.finish(err)
			return c
		}
	}
	members["callId"] = encode(c.id)
	switch status, reply := h.guest.Deliver(abi.Message{Name: name, JSON: encode(members), Body: []byte(body)}); status {
	case abi.Failed:
		failure := &abi.Error{}
		c.finish(cmp.Or[error](json.Unmarshal(reply.JSON, failure), failure))
	case abi.Done:
		if reply != nil {
			c.take(reply.JSON, reply.Body)
		}
		c.finish(nil)
	case abi.Pending:
	}
	return c
}

// take reads a reply as the host does.
func (c *Call) take(output json.RawMessage, body []byte) {
	c.Output = output
	var advice struct{ Text *string }
	_ = json.Unmarshal(output, &advice) // another call's output may be anything
	switch {
	case c.hook == abi.OnToolResult && advice.Text != nil:
		c.Text = *advice.Text
	case len(body) > 0 || len(output) == 0 || c.hook == abi.OnToolResult && string(output) == "{}":
		c.Text = string(body)
	}
}

func (c *Call) finish(err error) {
	c.Done, c.Err = true, err
	delete(c.host.calls, c.id)
}

// encode panics on a value that is not JSON, which is a mistake in the test.
func encode(value any) json.RawMessage {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}
