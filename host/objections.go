package host

import (
	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/registry"
)

// What stands of a plugin's objections, once the owner's exceptions have removed some.

// weighObjections makes the strongest that stands the plugin's verdict.
func (r *round) weighObjections(state *verdictState) {
	v := &state.verdict
	if v.Decision == pipeline.Ask || v.Decision == pipeline.Deny {
		r.weigh(state, pipeline.Objection{Plugin: state.ID, Rule: v.Rule, Decision: v.Decision, Reason: r.shorten(v.Reason), MayHide: v.Also == nil})
		v.Decision, v.Reason, v.Rule = "", "", ""
	}
	for _, o := range v.Also {
		if r.hook.Name == abi.OnPrompt { // which cannot wait for an answer
			o.Decision = pipeline.Deny
		}
		r.weigh(state, pipeline.Objection{Plugin: state.ID, Rule: o.Rule, Decision: o.Decision, Reason: r.shorten(state.reporter.mask(o.Reason))})
	}
	if strongest := pipeline.Strongest(state.objections); strongest.Decision != "" {
		v.Decision, v.Reason, v.Rule = strongest.Decision, strongest.Reason, strongest.Rule
	}
}

// weighFailure takes a required plugin's failure for one more objection.
func (r *round) weighFailure(state *verdictState, run *registry.HookRun) {
	wasSpared := r.denied() && run.Outcome == registry.Skipped
	if !state.Required || wasSpared {
		return
	}
	if r.weigh(state, pipeline.Objection{Plugin: state.ID, Decision: pipeline.Deny, Reason: r.shorten(failureReason(run)), Failed: true}) {
		r.failClosed(state.participant, run)
	}
}

func (r *round) weigh(state *verdictState, o pipeline.Objection) (stands bool) {
	if r.question.Excepts != nil {
		o = r.question.Excepts(o)
	}
	if o.Exception != "" {
		state.excepted = append(state.excepted, o)
		return false
	}
	state.objections = append(state.objections, o)
	return true
}
