package host

import (
	"context"
	"encoding/json"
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
		if members == nil {
			members = turnMembers(hook, turn)
		}
		// Guests only read a message, so the text needs no copy.
		body := unsafe.Slice(unsafe.StringData(turn.Text), len(turn.Text))
		c := &call{message: abi.Message{Name: hook, JSON: members, Body: body}, kind: turnCall, budget: h.hookBudget, depth: turn.Depth}
		o := p.ask(ctx, c, nil)
		rewrote := o.err == nil && o.replied && o.body != turn.Text
		if rewrote {
			turn.Text = o.body
		}
		runs = append(runs, p.report(c, o, rewrote))
	}
	return turn.Text, runs
}

func turnMembers(hook string, turn registry.Turn) []byte {
	members := struct {
		AgentID string          `json:"agentId"`
		Status  string          `json:"status,omitempty"`
		Job     json.RawMessage `json:"job,omitempty"`
	}{AgentID: turn.AgentID, Job: turn.Job}
	if hook == abi.OnTurnOutput {
		members.Status = "completed"
	}
	return registry.MustEncode(members)
}
