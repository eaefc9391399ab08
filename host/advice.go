package host

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/catalogue/shape"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

// The hooks at which a plugin may tell a model something, and have a command run first.

const runGrant = "project.run"

// advice is one plugin's reply, as any of those hooks' schemas has it.
type advice struct {
	// Text is nil if the hook's text is to stay.
	Text                           *string
	Context, Decision, Reason, Run string
	Paths                          []string
}

// Has reports whether any plugin has a hook, or may have once it has loaded.
func (h *Host) Has(hook string) bool {
	return slices.ContainsFunc(h.lineup.Load().participants, func(s participant) bool { return s.has(hook) })
}

// collectAdvice is done with one plugin and its commands before it asks the next.
// So a plugin that masks a result also sees what an earlier one wrote after a run.
func (r *round) collectAdvice(participants []participant) {
	due := r.withHook(participants, nil)
	r.startClock(time.Now(), max(len(due), 1))
	input, hasRun := r.input, false
	for i, s := range due {
		if r.hook.Combine == manifests.Advice && r.isPaused(s) {
			continue
		}
		for {
			if hasRun {
				s = r.asItIsNow(s)
			}
			ran := r.askForAdvice(s, len(due)-1-i)
			if ran == nil {
				break
			}
			r.input, hasRun = slices.Concat(input[:len(input)-1], []byte(`,"ran":`), ran, []byte("}")), true
		}
		r.input = input
	}
}

// asItIsNow allows for a plugin that was updated or restarted while a command ran.
func (r *round) asItIsNow(s *participant) *participant {
	now := r.host.lineup.Load().participants
	if at := slices.IndexFunc(now, func(other participant) bool { return other.ID == s.ID && other.has(r.hook.Name) }); at >= 0 {
		return &now[at]
	}
	return s
}

// askForAdvice returns the outcome of the command that the plugin has asked for, or nil if it is done.
func (r *round) askForAdvice(s *participant, later int) (ran json.RawMessage) {
	c := new(call)
	o := r.ask(c, s, time.Now(), later)
	r.scratchShared = r.scratchShared || c.awaited()
	var given advice
	if o.err == nil {
		given, o.err = r.readAdvice(o)
	}
	if r.isPaused(s) { // it goes on masking results, and does nothing else
		given = advice{Text: given.Text}
	}
	run := s.reporter.describe(c, o)
	if o.err != nil && r.hook.Combine == manifests.Rewrite {
		r.failClosed(s, &run)
	}
	r.acceptAdvice(s, given, &run)
	if given.Run != "" {
		var refusal *abi.Error
		ran, refusal = r.runCommand(s, given)
		if refusal != nil { // it has seen the text, so even a required plugin withholds nothing
			run.Outcome, run.Error = registry.Failed, s.reporter.mask(refusal.Error())
		}
	}
	s.reporter.hookEnded(run)
	r.answer.Runs = append(r.answer.Runs, run)
	return ran
}

// readAdvice checks a reply against the hook's schema. In one that has no members
// the body is the new text, even if it is empty.
func (r *round) readAdvice(o outcome) (given advice, _ *abi.Error) {
	rewrites := r.hook.Combine == manifests.Rewrite
	var members map[string]json.RawMessage
	if len(o.json) == 0 || json.Unmarshal(o.json, &members) == nil && len(members) == 0 {
		if rewrites && o.replied {
			given.Text = &o.body
		}
		return given, nil
	}
	err := cmp.Or(r.hook.Reply.ValidateExact(o.json), json.Unmarshal(o.json, &given))
	if err := cmp.Or(err, given.check()); err != nil {
		return advice{}, abi.Errorf(abi.InvalidOutput, "the reply is not one of %s: %v", r.hook.Name, err).
			Next("return nothing, or %s", shape.Of(r.hook.Reply.Source()))
	}
	if rewrites && o.body != "" {
		given.Text = &o.body
	} else if rewrites {
		given.Text = cmp.Or(given.Text, o.providedText)
	}
	return given, nil
}

func (a advice) check() error {
	switch {
	case a.Decision != "" && strings.TrimSpace(a.Reason) == "":
		return errors.New(`it has no "reason", which tells the model what to do`)
	case a.Paths != nil && a.Run == "":
		return errors.New(`it has "paths" and no "run"`)
	}
	return nil
}

func (r *round) acceptAdvice(s *participant, given advice, run *registry.HookRun) {
	if given.Text != nil && *given.Text != r.answer.Text {
		r.answer.Text, r.answer.Plugin = *given.Text, s.ID
		run.Outcome, run.Text = registry.Rewrote, *given.Text
	}
	if strings.TrimSpace(given.Context) != "" {
		r.answer.Plugin = s.ID
		r.answer.Advice = append(r.answer.Advice, pipeline.Advice{Plugin: s.ID, Text: s.reporter.mask(given.Context)})
	}
	if given.Decision == pipeline.Continue {
		reason := s.reporter.mask(strings.TrimSpace(given.Reason))
		firstLine, _, _ := strings.Cut(reason, "\n") // the rest may be a command's output, which is not recorded
		run.Decision, run.Reason = pipeline.Continue, r.shorten(firstLine)
		r.answer.Advice = append(r.answer.Advice, pipeline.Advice{Plugin: s.ID, Text: reason, Continues: true})
	}
}

// runCommand stops the plugins' clock meanwhile. No guest is held.
func (r *round) runCommand(s *participant, given advice) (json.RawMessage, *abi.Error) {
	if !s.plugin.principal.Holds(runGrant) {
		return nil, s.plugin.principal.Refusal(runGrant)
	}
	began := time.Now()
	ran, err := r.question.Run(r.ctx, pipeline.RunRequest{Plugin: s.ID, Name: given.Run, Paths: given.Paths})
	r.deadline = r.deadline.Add(time.Since(began))
	if err != nil {
		return nil, abi.AsError(err)
	}
	return registry.MustEncode(ran), nil
}
