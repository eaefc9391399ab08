package jobs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/internal/store"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
)

// The state machine. Every function here is called with s.mu held.

var (
	errHostStopped = errors.New("the host stopped before the job finished; it was not run again")
	errInterrupted = errors.New("the host crashed or was killed before the job finished; it was not run again")
)

// The types of onJob that are not also statuses.
const (
	created    = "created"
	confirmed  = "confirmed"
	started    = "started"
	progressed = "progress"
	retrying   = "retrying"
)

func (s *Service) publish(kind string, job Job) {
	change := topics.OnJob[Job]{Type: kind, Job: job}
	news := []topics.Payload{topics.JobChanged[Job](change)}
	// A plugin that makes a job for each new job would otherwise feed itself.
	if kind != created || job.Source != FromPlugin {
		news = append(news, change)
	}
	for _, payload := range news {
		event := topics.NewEvent(payload)
		event.Depth = job.depth
		event.Keep = !job.Status.Active() || kind == string(Failed)
		if kind == progressed {
			event.Coalesce = job.ID
		}
		s.registry.Publish(event)
	}
}

// request makes a change that a caller asked for: it happens only if stored.
func (s *Service) request(ctx context.Context, job *activeJob, next Job, kind string) error {
	next.UpdatedAt = s.now()
	if err := s.change(ctx, func(tx *store.Tx) error { return updateJob(tx, next, job.run.turn()) }); err != nil {
		return err
	}
	s.apply(job, next, kind)
	return nil
}

// record makes a change that has happened whether or not it can be stored. If
// it cannot, the next start finds the job interrupted.
func (s *Service) record(job *activeJob, next Job, kind string) {
	if err := s.request(context.WithoutCancel(s.ctx), job, next, kind); err != nil {
		s.registry.Log.Error("a job's state could not be stored", "job", job.ID, "status", next.Status, "error", err)
		s.apply(job, next, kind)
	}
}

func (s *Service) apply(job *activeJob, next Job, kind string) {
	moved := next.Status != job.Status
	job.Job = next
	s.publish(kind, next)
	if !moved {
		return
	}
	leave := job.leave
	defer leave() // last, so that the host never looks idle in between
	job.leave = func() {}
	s.queue = slices.DeleteFunc(s.queue, func(queued *activeJob) bool { return queued == job })
	if next.Status != Running {
		job.run = nil
	}
	switch next.Status {
	case Waiting:
		s.awaitConfirmation(job, 0)
	case Queued:
		job.leave = s.registry.Busy()
		s.queue = append(s.queue, job)
	case Running: // its run marks the work
	default:
		delete(s.active, job.ID)
		close(job.ended)
	}
}

// end records the last transition of a job.
func (s *Service) end(job *activeJob, status Status, reason string, result *string) {
	next := job.Job
	next.Status, next.Error = status, reason
	if result != nil {
		next.Result = text.CutRunes(*result, s.registry.Limits.ResultPreviewCharacters)
		next.ResultTruncated = len(next.Result) < len(*result)
	}
	s.record(job, next, string(status))
}

// awaitConfirmation asks the owner, after a delay in which the job's creator
// may confirm it, and cancels the job if nobody does for too long.
func (s *Service) awaitConfirmation(job *activeJob, delay time.Duration) {
	left, withdraw := false, func() {}
	unlessLeft := func(act func()) func() {
		return func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			if !left {
				act()
			}
		}
	}
	ask := func() { withdraw = s.Approvals.Post(approvalRequest(job.Job), s.decider(job.ID)) }
	clock, patience := s.registry.Clock, s.registry.Limits.JobWait
	since, _ := time.Parse(time.RFC3339, job.UpdatedAt)
	stops := []func() bool{clock.AfterFunc(since.Add(patience).Sub(clock.Now()), unlessLeft(func() {
		s.end(job, Cancelled, fmt.Sprintf("nobody confirmed it within %s", patience), nil)
	})).Stop}
	if delay == 0 {
		ask()
	} else {
		stops = append(stops, clock.AfterFunc(delay, unlessLeft(ask)).Stop)
	}
	job.leave = func() {
		left = true
		withdraw()
		for _, stop := range stops {
			stop()
		}
	}
}

// summaryCharacters keeps the summary of a request on one line.
const summaryCharacters = 80

func approvalRequest(job Job) approval.Request {
	return approval.Request{
		Kind:    approval.Job,
		Summary: fmt.Sprintf("Run job %s with %s: %s", job.ID, job.AgentID, text.CutRunes(text.Line(job.Instruction), summaryCharacters)),
		Facts: []approval.Fact{
			{Label: "Instruction", Value: job.Instruction},
			{Label: "Assistant", Value: job.AgentID},
			{Label: "Project", Value: job.ProjectID},
			{Label: "From", Value: job.Source},
		},
		Details: registry.MustEncode(map[string]Job{"job": job}),
	}
}

// decider carries out the owner's decision through the registry, like any other.
func (s *Service) decider(id string) func(approval.Decision) error {
	return func(decision approval.Decision) error {
		operation := "jobs.cancel"
		if decision.Approved {
			operation = "jobs.confirm"
		}
		_, err := registry.Ask[Job](s.ctx, s.registry, registry.TheOwner, operation, jobID{id})
		return err
	}
}

// schedule starts queued jobs while there are free slots. A job waits for a
// cancelled one of its session to stop, since they would share a conversation.
func (s *Service) schedule() {
	for len(s.running) < s.Concurrency && s.ctx.Err() == nil {
		next := slices.IndexFunc(s.queue, func(job *activeJob) bool { return !s.running[job.SessionID] })
		if next < 0 {
			return
		}
		s.start(s.queue[next])
	}
}
