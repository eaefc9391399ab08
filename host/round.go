package host

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"
	"unsafe"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/text"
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
func (r *round) rewrite(seats []seat) {
	for i := range seats {
		s := &seats[i]
		if !s.has(r.hook.Name) {
			continue
		}
		c, o := r.ask(s)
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

func (r *round) ask(s *seat) (*call, outcome) {
	c := &r.scratch.call
	if r.scratchShared {
		c = new(call)
	}
	o := r.askWith(c, s)
	r.scratchShared = r.scratchShared || c.awaited()
	return c, o
}

// askWith only reads the round, so that several may run at once.
func (r *round) askWith(c *call, s *seat) outcome {
	// Guests only read a message, so the text needs no copy.
	body := unsafe.Slice(unsafe.StringData(r.answer.Text), len(r.answer.Text))
	*c = call{
		message: abi.Message{Name: r.hook.Name, JSON: r.input, Body: body},
		kind:    pipelineCall, budget: r.host.limits.HookBudget, depth: r.question.Depth,
	}
	if reason := r.reasonToSkip(s); reason != nil {
		c.began = time.Now()
		return skip(reason)
	}
	return s.plugin.ask(r.ctx, c, nil)
}

func (r *round) reasonToSkip(s *seat) *abi.Error {
	size, limit := len(r.input)+len(r.answer.Text), r.question.MaxBytes
	switch {
	case r.answer.Decision == pipeline.Deny:
		return abi.Errorf(abi.Cancelled, "%s had denied it already", r.answer.Plugin)
	case s.plugin == nil:
		return errUnavailable(s.ID, s.absence())
	case limit > 0 && size > limit:
		return abi.Errorf(abi.InvalidInput, "it has %d bytes, and plugins are shown at most %d", size, limit)
	case r.ctx.Err() != nil:
		return abi.AsError(r.ctx.Err())
	}
	return nil
}

// failClosed has a run that failed deny, if its plugin is required.
func (r *round) failClosed(s *seat, run *registry.HookRun) {
	if s.Required && r.answer.Decision != pipeline.Deny {
		cause, _, _ := strings.Cut(run.Error, "\n") // the rest is a stack trace
		r.deny(run, fmt.Sprintf("the required plugin %s could not check this: %s", s.ID, cause))
	}
}

// deny ends the round: the remaining plugins are skipped.
func (r *round) deny(run *registry.HookRun, reason string) {
	run.Decision, run.Reason = pipeline.Deny, r.shorten(reason)
	r.answer = pipeline.Answer{Decision: pipeline.Deny, Reason: run.Reason, Plugin: run.Plugin, Runs: r.answer.Runs}
}

func (r *round) shorten(reason string) string { return text.Abridge(reason, r.host.limits.ReasonBytes) }
