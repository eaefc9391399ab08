package host

import (
	"context"
	"sync"
	"unsafe"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/registry"
)

// TurnInput passes an instruction through each plugin's onTurnInput, in order.
// It cannot fail: a hook that does leaves the text as it found it.
func (h *Host) TurnInput(ctx context.Context, turn registry.Turn) (string, []registry.HookRun) {
	return h.pipeline(ctx, abi.OnTurnInput, turn)
}

// TurnOutput is TurnInput for an assistant's answer and onTurnOutput.
func (h *Host) TurnOutput(ctx context.Context, turn registry.Turn) (string, []registry.HookRun) {
	return h.pipeline(ctx, abi.OnTurnOutput, turn)
}

func (h *Host) pipeline(ctx context.Context, hook string, turn registry.Turn) (string, []registry.HookRun) {
	var runs []registry.HookRun
	var next *turnHook
	for _, p := range h.all() {
		if !p.hooks[hook] || ctx.Err() != nil {
			continue
		}
		if next == nil {
			next = turnHooks.Get().(*turnHook)
			next.members = appendTurnMembers(next.members[:0], hook, turn)
		}
		// Guests only read a message, so the text needs no copy.
		body := unsafe.Slice(unsafe.StringData(turn.Text), len(turn.Text))
		c := &next.call
		*c = call{message: abi.Message{Name: hook, JSON: next.members, Body: body}, kind: turnCall, budget: h.hookBudget, depth: turn.Depth}
		o := p.ask(ctx, c, nil)
		rewrote := o.err == nil && o.replied && o.body != turn.Text
		if rewrote {
			turn.Text = o.body
		}
		runs = append(runs, p.report(c, o, rewrote))
		if c.awaited() { // so an entry may still have it
			next = nil
		}
	}
	if next != nil {
		next.call = call{}
		turnHooks.Put(next)
	}
	return turn.Text, runs
}

// turnHook is a call with the members of its turn. It is used again, because
// garbage is a fifth of what a small guest's hook costs.
type turnHook struct {
	call
	members []byte
}

var turnHooks = sync.Pool{New: func() any { return new(turnHook) }}

// appendTurnMembers writes the JSON by hand, because encoding it would cost
// more than a small guest's whole hook.
func appendTurnMembers(to []byte, hook string, turn registry.Turn) []byte {
	to = registry.AppendString(append(to, `{"agentId":`...), turn.AgentID)
	if hook == abi.OnTurnOutput {
		to = append(to, `,"status":"completed"`...)
	}
	if len(turn.Job) > 0 {
		to = append(append(to, `,"job":`...), turn.Job...)
	}
	return append(to, '}')
}
