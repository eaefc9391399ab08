package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
	"unsafe"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

// round is one question on its way through the plugins.
type round struct {
	host     *Host
	ctx      context.Context
	hook     *manifests.Hook
	question pipeline.Question
	input    []byte // as it now stands
	answer   pipeline.Answer
	// deadline is for all plugins together. Reserve is kept for each that has yet to be asked.
	deadline time.Time
	reserve  time.Duration

	scratch *scratch
	// scratchShared means that an entry which nobody waits for may still hold it.
	scratchShared bool
}

// errRoundSpent ends the wait for a hook, which runs on to the end of its budget with its reply ignored.
var errRoundSpent = errors.New("the plugins together are slow, and its share of the turn's time ran out")

// scratch is a round's call and encoded input. Both are used again, because
// garbage would be a fifth of what a small guest's hook costs.
type scratch struct {
	call  call
	input []byte
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// withHook appends to due the participants that have the hook.
func (r *round) withHook(participants []participant, due []*participant) []*participant {
	for i := range participants {
		if participants[i].has(r.hook.Name) {
			due = append(due, &participants[i])
		}
	}
	return due
}

// startClock keeps half of the round's time, in equal parts, for its plugins.
func (r *round) startClock(now time.Time, plugins int) {
	length := r.host.config.TurnLimit
	if !r.question.Deadline.IsZero() {
		length = min(length, r.question.Deadline.Sub(now))
	}
	r.deadline, r.reserve = now.Add(length), length/time.Duration(2*plugins)
}

// rewrite gives each plugin the text as the one before left it.
func (r *round) rewrite(participants []participant) {
	var onStack [16]*participant
	due := r.withHook(participants, onStack[:0])
	for i, s := range due {
		now := time.Now()
		if i == 0 {
			r.startClock(now, len(due))
		}
		c := &r.scratch.call
		if r.scratchShared {
			c = new(call)
		}
		o := r.ask(c, s, now, len(due)-1-i)
		r.scratchShared = r.scratchShared || c.awaited()

		run := s.reporter.describe(c, o)
		switch {
		case o.err != nil:
			r.failClosed(s, &run)
		case o.replied && o.body != r.answer.Text:
			r.answer.Text, r.answer.Plugin = o.body, s.ID
			run.Outcome, run.Text = registry.Rewrote, o.body
		}
		s.reporter.hookEnded(run)
		r.answer.Runs = append(r.answer.Runs, run)
	}
}

// ask puts the question, as it now stands, to one plugin. Later is how many are
// still to be asked after it. It only reads the round, so several may run at once.
func (r *round) ask(c *call, s *participant, now time.Time, later int) outcome {
	o := r.askOnce(c, s, now, later)
	// A pending hook ends with its instance, which another session's input may have cost.
	for last := c; r.question.Session != "" && last.lostToOtherHook; {
		last = new(call)
		o = r.askOnce(last, s, time.Now(), later)
	}
	return o
}

func (r *round) askOnce(c *call, s *participant, now time.Time, later int) outcome {
	// Guests only read a message, so the text needs no copy.
	body := unsafe.Slice(unsafe.StringData(r.answer.Text), len(r.answer.Text))
	*c = call{
		message: abi.Message{Name: r.hook.Name, JSON: r.input, Body: body},
		kind:    pipelineCall, budget: r.host.limits.HookBudget, depth: r.question.Depth, began: now,
		party: party{hookRank, r.question.Session}, hook: registry.HookCall{Text: r.answer.Text, Subject: r.question.Subject},
	}
	if reason := r.reasonToSkip(s); reason != nil {
		return skip(reason)
	}
	// Slow plugins use up the round's time, but never what is kept for those after them.
	allowance := r.deadline.Sub(now) - r.reserve*time.Duration(later)
	if session := r.question.Session; session != "" {
		c.origin = origin{session, r.hook.Name, weightOf(c.message.Size())}
		c.allowance, c.derivedBytes = allowance, len(r.input)-r.sentInputBytes()
	}
	if s.rules != nil {
		return r.askRules(s, min(allowance, c.budget))
	}
	if allowance >= c.budget {
		return s.plugin.ask(r.ctx, c, nil)
	}
	if allowance <= 0 {
		return skip(errTimeout("%v", errRoundSpent))
	}
	ctx, cancel := context.WithTimeoutCause(r.ctx, allowance, errRoundSpent)
	defer cancel()
	return s.plugin.ask(ctx, c, nil)
}

// sentInputBytes is the size of the input without what the host has derived from it.
func (r *round) sentInputBytes() int {
	return min(cmp.Or(r.question.SentBytes, len(r.input)), len(r.input))
}

func (r *round) reasonToSkip(s *participant) *abi.Error {
	size, limit := r.sentInputBytes()+len(r.answer.Text), r.question.MaxBytes
	switch {
	case r.denied():
		return abi.Errorf(abi.Cancelled, "%s had denied it already", r.answer.Plugin)
	case s.plugin == nil && s.rules == nil:
		return errUnavailable(s.ID, s.absence())
	case limit > 0 && size > limit:
		return abi.Errorf(abi.InvalidInput, "it has %d bytes, and plugins are shown at most %d (guardBytes); send it, or ask for it, in smaller parts", size, limit)
	case r.ctx.Err() != nil:
		return abi.AsError(r.ctx.Err())
	}
	return nil
}

func (r *round) denied() bool { return r.answer.Decision == pipeline.Deny }

// failClosed makes a failed run a denial, if its plugin is required.
func (r *round) failClosed(s *participant, run *registry.HookRun) {
	if s.Required && !r.denied() && !r.isPaused(s) {
		r.deny(run, failureReason(run))
	}
}

func failureReason(run *registry.HookRun) string {
	cause, _, _ := strings.Cut(run.Error, "\n") // the rest is a stack trace
	return fmt.Sprintf("the required plugin %s could not check this: %s", run.Plugin, cause)
}

func (r *round) isPaused(s *participant) bool {
	return r.question.Paused != nil && r.question.Paused(s.ID)
}

// deny ends the round: the remaining plugins are skipped.
func (r *round) deny(run *registry.HookRun, reason string) {
	run.Decision, run.Reason = pipeline.Deny, r.shorten(reason)
	r.answer = pipeline.Answer{Decision: pipeline.Deny, Reason: run.Reason, Plugin: run.Plugin, Rule: run.Rule, Runs: r.answer.Runs, Paused: r.answer.Paused}
}

func (r *round) shorten(reason string) string {
	return r.host.registry.EvidentSecrets.Shorten(reason, r.host.limits.ReasonBytes)
}
