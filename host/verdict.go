package host

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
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

// judge asks each plugin in order. A ruling counts only for the input that it
// was about, so after a change the earlier plugins are asked again.
func (r *round) judge(seats []seat) {
	var panel []judge
	for i := range seats {
		if seats[i].has(r.hook.Name) {
			panel = append(panel, judge{seat: &seats[i], due: true})
		}
	}
	isDue := func(j judge) bool { return j.due }
	for slices.ContainsFunc(panel, isDue) && r.answer.Decision != pipeline.Deny {
		for i := range panel {
			if panel[i].due && r.hear(&panel[i]) {
				for other := range panel {
					panel[other].due = other != i && !panel[other].failed
				}
			}
		}
	}
	if r.answer.Decision != pipeline.Deny {
		r.combine(panel)
	}
}

// hear asks one plugin, and reports whether it changed the input.
func (r *round) hear(j *judge) (changed bool) {
	c, o := r.ask(j.seat)
	j.due, j.ruling = false, ruling{}
	if o.err == nil {
		j.ruling, o.err = r.readRuling(o)
	}
	if o.err == nil && j.ruling.changes() && j.ruling.Decision != pipeline.Deny {
		changed, o.err = r.applyChange(j)
	}
	if j.ruling.Decision == pipeline.Allow && (o.err != nil || !r.mayAllow(j)) {
		j.ruling.Decision = ""
	}

	run := j.reporter.describe(c, o)
	if changed || j.ruling.Context != "" {
		run.Outcome = registry.Rewrote
		r.answer.Plugin = j.ID
	}
	if j.ruling.Decision != "" {
		run.Decision, run.Reason = j.ruling.Decision, r.shorten(j.ruling.Reason)
	}
	if run.Decision == pipeline.Deny {
		r.deny(&run, cmp.Or(run.Reason, "it gave no reason"))
	} else if o.err != nil {
		j.failed = true
		r.failClosed(j.seat, &run)
	}
	j.reporter.hookEnded(run)
	r.answer.Runs = append(r.answer.Runs, run)
	return changed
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

// applyChange reports whether the input is now another.
func (r *round) applyChange(j *judge) (bool, *abi.Error) {
	if !j.plugin.principal.Holds(rewriteGrant) {
		return false, j.plugin.principal.Refusal(rewriteGrant)
	}
	if j.changed {
		// Applying it again could go on for ever. Its allow was for an input that will not run.
		if j.ruling.Decision == pipeline.Allow {
			j.ruling.Decision = ""
		}
		return false, nil
	}
	revised, err := r.question.Revise(j.ruling.Change)
	if err != nil || revised == nil {
		return false, abi.AsError(err)
	}
	j.changed = true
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
func (r *round) combine(panel []judge) {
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
