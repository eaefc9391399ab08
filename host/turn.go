package host

import (
	"context"
	"strings"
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
	var members []byte
	for _, p := range h.all() {
		if !p.hooks[hook] || ctx.Err() != nil {
			continue
		}
		next := &turnHook{}
		if members == nil {
			members = appendTurnMembers(next.room[:0], hook, turn)
		}
		// Guests only read a message, so the text needs no copy.
		body := unsafe.Slice(unsafe.StringData(turn.Text), len(turn.Text))
		c := &next.call
		*c = call{message: abi.Message{Name: hook, JSON: members, Body: body}, kind: turnCall, budget: h.hookBudget, depth: turn.Depth}
		o := p.ask(ctx, c, nil)
		rewrote := o.err == nil && o.replied && o.body != turn.Text
		if rewrote {
			turn.Text = o.body
		}
		runs = append(runs, p.report(c, o, rewrote))
	}
	return turn.Text, runs
}

// turnHook is a call with room for the members of a turn that has no job, so
// that both take one allocation.
type turnHook struct {
	call
	room [64]byte
}

// appendTurnMembers writes the JSON by hand, because encoding it would cost
// more than a small guest's whole hook.
func appendTurnMembers(to []byte, hook string, turn registry.Turn) []byte {
	to = append(to, `{"agentId":`...)
	if strings.ContainsFunc(turn.AgentID, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		to = append(to, registry.MustEncode(turn.AgentID)...)
	} else {
		to = append(append(append(to, '"'), turn.AgentID...), '"')
	}
	if hook == abi.OnTurnOutput {
		to = append(to, `,"status":"completed"`...)
	}
	if len(turn.Job) > 0 {
		to = append(append(to, `,"job":`...), turn.Job...)
	}
	return append(to, '}')
}
