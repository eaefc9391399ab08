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

// judge is one plugin's part in a verdict.
type judge struct {
	*seat
	// ruling is about the input as it stands, unless the judge is due.
	ruling ruling
	due    bool
	// failed and changed each happen at most once, so that a round ends.
	failed, changed bool
}

// ruling is a plugin's reply.
type ruling struct {
	Decision string `json:"decision"`
	Reason   string `json:"reason"`
	Context  string `json:"context"`
	pipeline.Change
}

func (ru *ruling) changes() bool { return ru.Command != nil || ru.Input != nil }

// judge weighs each plugin's reply in order. A ruling counts only for the input
// that it was about, so after a change the other plugins are asked again.
func (r *round) judge(seats []seat) {
	var panel []*judge
	for _, s := range r.seated(seats, nil) {
		panel = append(panel, &judge{seat: s, due: true})
	}
	r.startClock(time.Now(), max(len(panel), 1))
	for group, later := r.nextGroup(panel); len(group) > 0; group, later = r.nextGroup(panel) {
		var changer *judge
		for i, h := range r.hear(group, later) {
			if r.weigh(group[i], h, changer != nil) {
				changer = group[i]
			}
		}
		if changer != nil {
			for _, j := range panel {
				j.due = j != changer && !j.failed
			}
		}
	}
	if !r.denied() {
		r.combine(panel)
	}
}

// nextGroup returns the judges to ask at once, and how many are due after them.
func (r *round) nextGroup(panel []*judge) (group []*judge, later int) {
	due := slices.DeleteFunc(slices.Clone(panel), func(j *judge) bool { return !j.due })
	if r.question.Together || len(due) == 0 {
		return due, 0
	}
	return due[:1], len(due) - 1
}

// hearing is one plugin's reply, before it has been weighed.
type hearing struct {
	call    call
	outcome outcome
	took    time.Duration
}

// hear asks no more plugins at once than there are cores, since a budget runs
// on while its guest waits for one.
func (r *round) hear(group []*judge, later int) []*hearing {
	hearings := make([]*hearing, len(group))
	var taken atomic.Int64
	take := func() int { return int(taken.Add(1)) - 1 }
	work := func() {
		for i := take(); i < len(group); i = take() {
			h := new(hearing)
			h.outcome = r.ask(&h.call, group[i].seat, time.Now(), len(group)-1-i+later)
			h.took = time.Since(h.call.began)
			hearings[i] = h
		}
	}
	var others sync.WaitGroup
	for range min(len(group), cores.Count) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	r.scratchShared = r.scratchShared || slices.ContainsFunc(hearings, func(h *hearing) bool { return h.call.awaited() })
	return hearings
}

// weigh takes in one reply, and reports whether it changed the input. Of an
// outdated one, which is about an earlier input, only a failure counts.
func (r *round) weigh(j *judge, h *hearing, outdated bool) (changed bool) {
	j.due, j.ruling = false, ruling{}
	if h.outcome.err == nil && !outdated {
		changed, h.outcome.err = r.adopt(j, h.outcome)
	}
	run := r.runOf(j, h, changed)
	if run.Outcome == registry.Rewrote {
		r.answer.Plugin = j.ID
	}
	if run.Decision == pipeline.Deny && !r.denied() {
		r.deny(&run, cmp.Or(run.Reason, "it gave no reason"))
	} else if h.outcome.err != nil {
		j.failed = true
		r.failClosed(j.seat, &run)
	}
	j.reporter.hookEnded(run)
	r.answer.Runs = append(r.answer.Runs, run)
	return changed
}

// adopt makes a reply the judge's ruling, as far as its grants go.
func (r *round) adopt(j *judge, o outcome) (changed bool, err *abi.Error) {
	j.ruling, err = r.readRuling(o)
	if err == nil && j.ruling.changes() && j.ruling.Decision != pipeline.Deny && !r.denied() {
		changed, err = r.applyChange(j)
	}
	if j.ruling.Decision == pipeline.Allow && (err != nil || !r.mayAllow(j)) {
		j.ruling.Decision = ""
	}
	return changed, err
}

func (r *round) runOf(j *judge, h *hearing, changed bool) registry.HookRun {
	run := j.reporter.describe(&h.call, h.outcome)
	run.Ms = milliseconds(h.took)
	if changed || j.ruling.Context != "" {
		run.Outcome = registry.Rewrote
	}
	if j.ruling.Decision != "" {
		run.Decision, run.Reason = j.ruling.Decision, r.shorten(j.ruling.Reason)
	}
	return run
}

// readRuling checks a reply against the hook's schema. Of one that breaks it,
// a deny or an ask still counts, since that is the safer reading.
func (r *round) readRuling(o outcome) (ruling, *abi.Error) {
	var ru ruling
	if len(o.json) == 0 && o.body == "" {
		return ru, nil
	}
	_ = json.Unmarshal(o.json, &ru) // the schema says what is wrong with it
	err := r.hook.Reply.ValidateExact(o.json)
	if err == nil && ru.Command != nil && ru.Input != nil {
		err = errors.New(`it has both "command" and "input"`)
	}
	if err == nil {
		return ru, nil
	}
	restriction := ruling{}
	if ru.Decision == pipeline.Deny || ru.Decision == pipeline.Ask && r.question.Revise != nil {
		restriction = ruling{Decision: ru.Decision, Reason: ru.Reason}
	}
	return restriction, abi.Errorf(abi.InvalidOutput, "the reply is not a verdict: %v", err).
		Next("return nothing, or %s", shape.Of(r.hook.Reply.Source()))
}

func (r *round) applyChange(j *judge) (bool, *abi.Error) {
	if !j.plugin.principal.Holds(rewriteGrant) {
		return false, j.plugin.principal.Refusal(rewriteGrant)
	}
	revised, apply, err := r.question.Revise(j.ruling.Change)
	if err != nil || revised == nil {
		return false, abi.AsError(err)
	}
	if j.changed { // applying it again could go on for ever
		return false, abi.Errorf(abi.InvalidOutput, "it wants a second change, after another plugin's").
			Next("have it leave alone what it has changed already, or put it last with patchbay plugin order")
	}
	j.changed = true
	apply()
	r.input = revised.AppendJSON(nil)
	return true, nil
}

// mayAllow only warns: without its allow, a call still meets the assistant's own rules.
func (r *round) mayAllow(j *judge) bool {
	holds := j.plugin.principal.Holds(allowGrant)
	if !holds {
		j.reporter.log("warn", "its allow was ignored: "+j.plugin.principal.Refusal(allowGrant).Error())
	}
	return holds
}

// combine takes the first of the strongest rulings, and all the context.
func (r *round) combine(panel []*judge) {
	strength := func(decision string) int { return slices.Index([]string{pipeline.Allow, pipeline.Ask}, decision) }
	var contexts []string
	for _, j := range panel {
		if strength(j.ruling.Decision) > strength(r.answer.Decision) {
			r.answer.Decision, r.answer.Reason, r.answer.Plugin = j.ruling.Decision, r.shorten(j.ruling.Reason), j.ID
		}
		if j.ruling.Context != "" {
			contexts = append(contexts, j.ruling.Context)
		}
	}
	r.answer.Context = strings.Join(contexts, "\n\n")
}
