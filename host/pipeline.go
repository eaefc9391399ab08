package host

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/patchbay-host/patchbay/internal/base/cores"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

// TurnInput passes an instruction through each plugin's onTurnInput, in order.
// A hook that fails leaves the text as it found it, unless its plugin is
// required: then that run denies the turn, and the text is empty. Once ctx ends
// it returns, and reports the remaining hooks as skipped.
func (h *Host) TurnInput(ctx context.Context, turn registry.Turn) (string, []registry.HookRun) {
	input := topics.OnTurnInput[json.RawMessage]{Job: jobOf(turn), AgentID: turn.AgentID}
	answer := runPipeline(ctx, h, input, pipeline.Question{Text: turn.Text, Depth: turn.Depth})
	return answer.Text, answer.Runs
}

// TurnOutput is TurnInput for an assistant's answer and onTurnOutput.
func (h *Host) TurnOutput(ctx context.Context, turn registry.Turn) (string, []registry.HookRun) {
	input := topics.OnTurnOutput[json.RawMessage]{Job: jobOf(turn), AgentID: turn.AgentID, Status: "completed"}
	answer := runPipeline(ctx, h, input, pipeline.Question{Text: turn.Text, Depth: turn.Depth})
	return answer.Text, answer.Runs
}

// jobOf is nil for a turn outside any job.
func jobOf(turn registry.Turn) json.RawMessage {
	if len(turn.Job) == 0 {
		return nil
	}
	return turn.Job
}

// Ask runs any hook whose replies someone waits for. It is for patchbay's own
// providers, which alone can make a question.
func (h *Host) Ask(ctx context.Context, question pipeline.Question) pipeline.Answer {
	if see := h.watcher.Load(); see != nil {
		(*see)(question)
	}
	return runPipeline(ctx, h, question.Input, question)
}

// WatchQuestions has see told of each question to Ask, before any plugin. It must be quick.
func (h *Host) WatchQuestions(see func(pipeline.Question)) { h.watcher.Store(&see) }

// runPipeline takes the input as its own type, which spares a turn an allocation.
func runPipeline[Input topics.Input](ctx context.Context, h *Host, input Input, question pipeline.Question) pipeline.Answer {
	r := round{host: h, ctx: ctx, hook: h.registry.Catalogue.Hook(input.Topic()), question: question}
	r.answer.Text, r.answer.Decision = question.Text, pipeline.None
	r.scratch = scratches.Get().(*scratch)
	encode := func() { r.scratch.input = input.AppendJSON(r.scratch.input[:0]) }
	if cores.Bulk(ctx, question.SentBytes, encode) != nil {
		r.scratch.input = r.scratch.input[:0] // ctx has ended, so every plugin is skipped
	}
	r.input = r.scratch.input

	lineup := h.lineup.Load()
	if lineup.loading {
		lineup = h.awaitLoading(ctx, r.hook.Name, cmp.Or(question.LoadWait, h.limits.LoadWait))
	}
	participants := h.withConfined(lineup.participants, question.Confined)
	switch combine := r.hook.Combine; {
	case combine == manifests.Rewrite && r.hook.Reply == nil:
		r.rewrite(participants)
	case combine == manifests.Rewrite, combine == manifests.Advice:
		r.collectAdvice(participants)
	case combine == manifests.Verdict:
		shared := r // its goroutines put it on the heap, which a rewrite is spared
		shared.collectVerdicts(h.withRules(question.Rules, participants))
		r = shared
	default:
		panic("the replies to " + r.hook.Name + " do not combine in a pipeline")
	}
	if !r.scratchShared {
		r.scratch.call = call{} // so that the pool keeps no text
		scratches.Put(r.scratch)
	}
	return r.answer
}
