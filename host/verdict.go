package host

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/cores"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/catalogue/shape"
	"github.com/patchbay-host/patchbay/registry"
)

// The grants that a verdict needs in order to do more than restrict.
const (
	allowGrant   = "tools.allow"
	rewriteGrant = "tools.rewrite"
)

// verdictState is where one participant stands while verdicts are collected.
type verdictState struct {
	*participant
	// verdict is about the input as it stands, unless the plugin is due to be asked.
	verdict verdict
	due     bool
	// objections are those of its last reply that stand, and excepted the others.
	objections, excepted []pipeline.Objection
	// asleep means that its manifest does not want the call.
	asleep bool
	// failed and changed each happen at most once, so that a round ends.
	failed, changed bool
}

// verdict is one plugin's reply, as the hook's schema has it. The combined answer
// that callers get is the catalogue's Verdict.
type verdict struct {
	Decision string `json:"decision"`
	Reason   string `json:"reason"`
	Rule     string `json:"rule"`
	Context  string `json:"context"`
	// Also is nil if the plugin has not said what else it objects to.
	Also []pipeline.Objection `json:"also"`
	pipeline.Change
}

func (v *verdict) changes() bool { return v.Command != nil || v.Input != nil }

// collectVerdicts records each plugin's reply in order. A verdict counts only for the
// input that it was about, so after a change the other plugins are asked again.
func (r *round) collectVerdicts(participants []participant) {
	var states []*verdictState
	for _, s := range r.withHook(participants, nil) {
		switch {
		case r.question.Only != "" && r.question.Only != s.ID:
		case r.isPaused(s):
			r.answer.Paused = append(r.answer.Paused, s.ID)
		default:
			states = append(states, &verdictState{participant: s, due: true})
		}
	}
	r.startClock(time.Now(), max(len(states), 1))
	for group, later := r.nextGroup(states); len(group) > 0; group, later = r.nextGroup(states) {
		var changer *verdictState
		for i, resp := range r.askGroup(group, later) {
			if r.record(group[i], resp, changer != nil) {
				changer = group[i]
			}
		}
		if changer != nil {
			for _, state := range states {
				state.due = state != changer && !state.failed
			}
		}
	}
	if !r.denied() {
		r.combine(states)
	}
	for _, state := range states {
		r.answer.Objections = append(r.answer.Objections, state.objections...)
		r.answer.Excepted = append(r.answer.Excepted, state.excepted...)
		if state.asleep {
			r.answer.Asleep = append(r.answer.Asleep, state.ID)
		}
	}
}

// nextGroup returns the plugins to ask at once, and how many are due after them.
func (r *round) nextGroup(states []*verdictState) (group []*verdictState, later int) {
	r.passByUnwanted(states)
	due := slices.DeleteFunc(slices.Clone(states), func(state *verdictState) bool { return !state.due })
	if r.question.Together || len(due) == 0 {
		return due, 0
	}
	return due[:1], len(due) - 1
}

// response is how one call of a plugin ended, before it is read as a verdict.
type response struct {
	call    call
	outcome outcome
	took    time.Duration
}

// askGroup asks no more plugins at once than there are cores, since a budget runs
// on while its guest waits for one.
func (r *round) askGroup(group []*verdictState, later int) []*response {
	responses := make([]*response, len(group))
	var taken atomic.Int64
	take := func() int { return int(taken.Add(1)) - 1 }
	work := func() {
		for i := take(); i < len(group); i = take() {
			resp := new(response)
			resp.outcome = r.ask(&resp.call, group[i].participant, time.Now(), len(group)-1-i+later)
			resp.took = time.Since(resp.call.began)
			responses[i] = resp
		}
	}
	var others sync.WaitGroup
	for range min(countGuests(group), cores.Count) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	r.scratchShared = r.scratchShared || slices.ContainsFunc(responses, func(resp *response) bool { return resp.call.awaited() })
	return responses
}

// record takes in one reply, and reports whether it changed the input. Of an
// outdated one, which is about an earlier input, only a failure counts.
func (r *round) record(state *verdictState, resp *response, outdated bool) (changed bool) {
	state.due, state.asleep, state.verdict = false, false, verdict{}
	state.objections, state.excepted = nil, nil
	if resp.outcome.err == nil && !outdated {
		changed, resp.outcome.err = r.acceptVerdict(state, resp.outcome)
	}
	run := r.runOf(state, resp, changed)
	if run.Outcome == registry.Rewrote {
		r.answer.Plugin = state.ID
	}
	if run.Decision == pipeline.Deny && !r.denied() {
		r.deny(&run, cmp.Or(run.Reason, "it gave no reason"))
	} else if resp.outcome.err != nil {
		state.failed = true
		r.weighFailure(state, &run)
	}
	state.reporter.hookEnded(run)
	r.answer.Runs = append(r.answer.Runs, run)
	return changed
}

// acceptVerdict makes a reply the plugin's verdict, as far as its grants allow.
func (r *round) acceptVerdict(state *verdictState, o outcome) (changed bool, err *abi.Error) {
	state.verdict, err = r.readVerdict(o)
	state.verdict.Reason, state.verdict.Context = state.reporter.mask(state.verdict.Reason), state.reporter.mask(state.verdict.Context)
	r.weighObjections(state)
	if err == nil && state.verdict.changes() && state.verdict.Decision != pipeline.Deny && !r.denied() {
		changed, err = r.applyChange(state)
	}
	if state.verdict.Decision == pipeline.Allow && (err != nil || !r.mayAllow(state)) {
		state.verdict.Decision = ""
	}
	return changed, err
}

func (r *round) runOf(state *verdictState, resp *response, changed bool) registry.HookRun {
	run := state.reporter.describe(&resp.call, resp.outcome)
	run.Ms = milliseconds(resp.took)
	if changed || state.verdict.Context != "" {
		run.Outcome = registry.Rewrote
	}
	if state.verdict.Decision != "" {
		run.Decision, run.Reason, run.Rule = state.verdict.Decision, r.shorten(state.verdict.Reason), state.verdict.Rule
	}
	return run
}

// readVerdict checks a reply against the hook's schema. Of one that breaks it,
// a deny or an ask still counts, since that is the safer reading.
func (r *round) readVerdict(o outcome) (verdict, *abi.Error) {
	var v verdict
	if len(o.json) == 0 && o.body == "" {
		return v, nil
	}
	_ = json.Unmarshal(o.json, &v) // the schema says what is wrong with it
	err := r.hook.Reply.ValidateExact(o.json)
	if err == nil && v.Command != nil && v.Input != nil {
		err = errors.New(`it has both "command" and "input"`)
	}
	if err == nil {
		return v, nil
	}
	restriction := verdict{}
	if v.Decision == pipeline.Deny || v.Decision == pipeline.Ask && r.question.Revise != nil {
		restriction = verdict{Decision: v.Decision, Reason: v.Reason}
	}
	return restriction, abi.Errorf(abi.InvalidOutput, "the reply is not a verdict: %v", err).
		Next("return nothing, or %s", shape.Of(r.hook.Reply.Source()))
}

func (r *round) applyChange(state *verdictState) (bool, *abi.Error) {
	if !state.plugin.principal.Holds(rewriteGrant) {
		return false, state.plugin.principal.Refusal(rewriteGrant)
	}
	revised, apply, err := r.question.Revise(state.verdict.Change)
	if err != nil || revised == nil {
		return false, abi.AsError(err)
	}
	if state.changed { // applying it again could go on for ever
		return false, abi.Errorf(abi.InvalidOutput, "it wants a second change, after another plugin's").
			Next("have it leave alone what it has changed already, or put it last with patchbay plugin order")
	}
	state.changed = true
	apply()
	r.question.Input, r.input = revised, revised.AppendJSON(nil)
	return true, nil
}

// mayAllow only warns: without its allow, a call still meets the assistant's own rules.
func (r *round) mayAllow(state *verdictState) bool {
	holds := state.plugin.principal.Holds(allowGrant)
	if !holds {
		state.reporter.log("warn", "its allow was ignored: "+state.plugin.principal.Refusal(allowGrant).Error())
	}
	return holds
}

// combine takes the first of the strongest verdicts, and all the context.
func (r *round) combine(states []*verdictState) {
	strength := func(decision string) int { return slices.Index([]string{pipeline.Allow, pipeline.Ask}, decision) }
	var contexts []string
	for _, state := range states {
		if strength(state.verdict.Decision) > strength(r.answer.Decision) {
			r.answer.Decision, r.answer.Reason, r.answer.Plugin = state.verdict.Decision, r.shorten(state.verdict.Reason), state.ID
			r.answer.Rule = state.verdict.Rule
		}
		if state.verdict.Context != "" {
			contexts = append(contexts, state.verdict.Context)
		}
	}
	r.answer.Context = strings.Join(contexts, "\n\n")
}
