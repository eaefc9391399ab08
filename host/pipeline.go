package host

import (
	"context"
	"encoding/json"
	"sync"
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
	answer := runPipeline(ctx, h, input, pipeline.Question{Text: turn.Text, Depth: turn.Depth})
	return answer.Text, answer.Runs
}

// TurnOutput is TurnInput for an assistant's answer and onTurnOutput.
func (h *Host) TurnOutput(ctx context.Context, turn registry.Turn) (string, []registry.HookRun) {
	input := topics.OnTurnOutput[json.RawMessage]{Job: turn.Job, AgentID: turn.AgentID, Status: "completed"}
	answer := runPipeline(ctx, h, input, pipeline.Question{Text: turn.Text, Depth: turn.Depth})
	return answer.Text, answer.Runs
}

// Ask runs any hook whose replies someone waits for. It is for patchbay's own
// providers, which alone can make a question.
func (h *Host) Ask(ctx context.Context, question pipeline.Question) pipeline.Answer {
	return runPipeline(ctx, h, question.Input, question)
}

// runPipeline takes the input as its own type, which spares a turn an allocation.
func runPipeline[Input topics.Input](ctx context.Context, h *Host, input Input, question pipeline.Question) pipeline.Answer {
	r := round{host: h, ctx: ctx, hook: h.registry.Catalogue.Hook(input.Topic()), question: question}
	r.answer.Text = question.Text
	r.scratch = scratches.Get().(*scratch)
	r.scratch.input = input.AppendJSON(r.scratch.input[:0])
	switch r.hook.Combine {
	case manifests.Rewrite:
		r.rewrite()
	default:
		panic("the replies to " + r.hook.Name + " do not combine in a pipeline")
	}
	if !r.scratchShared {
		r.scratch.call = call{} // so that the pool keeps no text
		scratches.Put(r.scratch)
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

	scratch *scratch
	// scratchShared means that an entry which nobody waits for may still hold it.
	scratchShared bool
}

// scratch is a round's call and encoded input. Both are used again, because
// garbage would be a fifth of what a small guest's hook costs.
type scratch struct {
	call  call
	input []byte
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// rewrite gives each plugin the text as the one before left it.
func (r *round) rewrite() {
	for _, p := range r.host.all() {
		if !p.hooks[r.hook.Name] {
			continue
		}
		c, o := r.ask(p)
		run := p.reporter.describe(c, o)
		if o.err == nil && o.replied && o.body != r.answer.Text {
			r.answer.Text = o.body
			run.Outcome, run.Text = registry.Rewrote, o.body
		}
		p.reporter.hookEnded(run)
		r.answer.Runs = append(r.answer.Runs, run)
	}
}

// ask puts the question, as it now stands, to one plugin.
func (r *round) ask(p *plugin) (*call, outcome) {
	c := &r.scratch.call
	if r.scratchShared {
		c = new(call)
	}
	// Guests only read a message, so the text needs no copy.
	body := unsafe.Slice(unsafe.StringData(r.answer.Text), len(r.answer.Text))
	*c = call{
		message: abi.Message{Name: r.hook.Name, JSON: r.scratch.input, Body: body},
		kind:    pipelineCall, budget: r.host.limits.HookBudget, depth: r.question.Depth,
	}
	if err := r.ctx.Err(); err != nil {
		c.began = time.Now()
		return c, skip(abi.AsError(err))
	}
	o := p.ask(r.ctx, c, nil)
	r.scratchShared = r.scratchShared || c.awaited()
	return c, o
}
