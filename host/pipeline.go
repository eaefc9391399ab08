package host

import (
	"context"
	"encoding/json"
	"time"
	"unsafe"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

// TurnInput passes an instruction through each plugin's onTurnInput, in order.
// It cannot fail: a hook that does leaves the text as it found it. Once ctx
// ends it returns, and reports the remaining hooks as skipped.
func (h *Host) TurnInput(ctx context.Context, turn registry.Turn) (string, []registry.HookRun) {
	input := topics.OnTurnInput[json.RawMessage]{Job: turn.Job, AgentID: turn.AgentID}
	answer := h.Ask(ctx, pipeline.Question{Input: input, Text: turn.Text, Depth: turn.Depth})
	return answer.Text, answer.Runs
}

// TurnOutput is TurnInput for an assistant's answer and onTurnOutput.
func (h *Host) TurnOutput(ctx context.Context, turn registry.Turn) (string, []registry.HookRun) {
	input := topics.OnTurnOutput[json.RawMessage]{Job: turn.Job, AgentID: turn.AgentID, Status: "completed"}
	answer := h.Ask(ctx, pipeline.Question{Input: input, Text: turn.Text, Depth: turn.Depth})
	return answer.Text, answer.Runs
}

// Ask runs any hook whose replies someone waits for. It is for patchbay's own
// providers, which alone can make a question.
func (h *Host) Ask(ctx context.Context, question pipeline.Question) pipeline.Answer {
	r := round{host: h, ctx: ctx, hook: h.registry.Catalogue.Hook(question.Input.Topic()), question: question}
	defer r.recycle()
	r.answer.Text = question.Text
	switch r.hook.Combine {
	case manifests.Rewrite:
		r.rewrite()
	default:
		panic("the replies to " + r.hook.Name + " do not combine in a pipeline; publish it instead")
	}
	return r.answer
}

// round is one question on its way through the plugins.
type round struct {
	host     *Host
	ctx      context.Context
	hook     *manifests.Hook
	question pipeline.Question
	answer   pipeline.Answer
	spare    *spareCall // nil until a plugin needs one
}

// rewrite gives each plugin the text as the one before left it.
func (r *round) rewrite() {
	for _, p := range r.host.all() {
		if !p.hooks[r.hook.Name] {
			continue
		}
		o, run := r.ask(p)
		if o.err == nil && o.replied && o.body != r.answer.Text {
			r.answer.Text = o.body
			run.Outcome, run.Text = registry.Rewrote, o.body
		}
		r.record(p, run)
	}
}

// ask puts the question, as it now stands, to one plugin.
func (r *round) ask(p *plugin) (outcome, registry.HookRun) {
	if r.spare == nil {
		r.spare = newSpareCall(r.question.Input)
	}
	// Guests only read a message, so the text needs no copy.
	body := unsafe.Slice(unsafe.StringData(r.answer.Text), len(r.answer.Text))
	c := &r.spare.call
	*c = call{
		message: abi.Message{Name: r.hook.Name, JSON: r.spare.input.Bytes(), Body: body},
		kind:    pipelineCall, budget: r.host.limits.HookBudget, depth: r.question.Depth,
	}
	var o outcome
	if err := r.ctx.Err(); err != nil {
		c.began = time.Now()
		o = skip(abi.AsError(err))
	} else {
		o = p.ask(r.ctx, c, nil)
	}
	if c.awaited() {
		r.spare = nil
	}
	return o, p.reporter.describe(c, o)
}

func (r *round) recycle() {
	if r.spare != nil {
		r.spare.recycle()
	}
}

func (r *round) record(p *plugin, run registry.HookRun) {
	p.reporter.hookEnded(run)
	r.answer.Runs = append(r.answer.Runs, run)
}
