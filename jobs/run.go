package jobs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/clock"
	"github.com/patchbay-host/patchbay/jobs/assistant"
	"github.com/patchbay-host/patchbay/registry"
)

var errStalled = errors.New("the assistant reported nothing for too long")

// turn is what has happened to a job's text. It is kept in memory and written
// with the job's next transition, so that no hook waits for the disk.
type turn struct {
	executed, answer, result string
	hooks                    []registry.HookRun
}

// run is one attempt at a job. The service's mutex guards it.
type run struct {
	cancel   context.CancelCauseFunc
	trace    turn
	stall    clock.Timer
	throttle clock.Timer // set while progress must wait
	held     string      // the progress that waits
	asking   int         // the questions that wait for the owner
}

// turn returns the trace, if there is one.
func (r *run) turn() *turn {
	if r == nil {
		return nil
	}
	return &r.trace
}

// start is called with s.mu held.
func (s *Service) start(job *activeJob) {
	done := s.registry.Busy()
	ctx, cancel := context.WithCancelCause(s.ctx)
	r := &run{cancel: cancel}
	next := job.Job
	next.Status, next.Attempts, next.Progress, next.ProgressAt = Running, next.Attempts+1, "", ""
	s.record(job, next, started)
	job.run = r
	s.running[job.SessionID] = true
	snapshot := job.Job
	s.runs.Go(func() {
		defer done()
		defer cancel(nil)
		status, err := s.execute(ctx, job, r, snapshot)
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.running, snapshot.SessionID)
		s.conclude(job, r, status, err)
		s.schedule()
	})
}

func (s *Service) execute(ctx context.Context, job *activeJob, r *run, snapshot Job) (Status, error) {
	request := registry.Turn{Text: snapshot.Instruction, AgentID: snapshot.AgentID, Job: registry.MustEncode(snapshot), Depth: snapshot.depth}
	executed, hooks := s.Pipeline.TurnInput(ctx, request)
	s.mu.Lock()
	r.trace.executed, r.trace.hooks = executed, hooks
	s.mu.Unlock()
	if ctx.Err() != nil {
		return Failed, ctx.Err()
	}

	answer, err := s.consult(ctx, job, r, snapshot, executed)
	if err != nil {
		return Failed, err
	}
	request.Text = strings.ToValidUTF8(text.CutBytes(answer.Text, s.registry.Limits.ResultBytes), "\uFFFD")
	status, result, hooks := HandedOff, request.Text, nil
	if !answer.HandedOff {
		status = Completed
		result, hooks = s.Pipeline.TurnOutput(ctx, request)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	r.trace.answer, r.trace.result, r.trace.hooks = request.Text, result, append(r.trace.hooks, hooks...)
	return status, nil
}

// consult runs the assistant, within the limits on stalling and on total time.
func (s *Service) consult(ctx context.Context, job *activeJob, r *run, snapshot Job, instruction string) (_ assistant.Answer, err error) {
	chosen, err := s.assistant(snapshot.AgentID)
	if err != nil {
		return assistant.Answer{}, err
	}
	project, err := s.project(snapshot.ProjectID)
	if err != nil {
		return assistant.Answer{}, err
	}
	limit := s.registry.Limits.JobRun
	defer s.registry.Clock.AfterFunc(limit, func() { r.cancel(fmt.Errorf("the assistant ran for longer than %s", limit)) }).Stop()
	s.mu.Lock()
	s.watchForStall(r)
	s.mu.Unlock()
	defer func() {
		if crash := recover(); crash != nil {
			err = fmt.Errorf("the assistant crashed: %v", crash)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		r.stall.Stop()
		if r.stall = nil; r.throttle != nil {
			r.throttle.Stop()
		}
	}()
	return chosen.Run(ctx, assistant.Task{
		JobID: snapshot.ID, SessionID: snapshot.SessionID, Instruction: instruction, Project: project, Thread: snapshot.Thread,
		SetThread: func(thread string) { s.during(job, r, func() { job.Thread = thread }) },
		Ask: func(ctx context.Context, question assistant.Question) (bool, error) {
			return s.askOwner(ctx, job, r, s.permissionRequest(snapshot, question))
		},
		Progress: func(progress string) {
			s.during(job, r, func() {
				s.watchForStall(r)
				s.reportProgress(job, r, text.CutRunes(text.Line(progress), s.registry.Limits.ProgressCharacters))
			})
		},
	})
}

// during acts, under s.mu, only while r's assistant is running the job.
func (s *Service) during(job *activeJob, r *run, act func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if job.run == r && r.stall != nil {
		act()
	}
}

func (s *Service) watchForStall(r *run) {
	if r.stall != nil {
		r.stall.Stop()
	}
	if r.asking == 0 {
		r.stall = s.registry.Clock.AfterFunc(s.registry.Limits.JobStall, func() { r.cancel(errStalled) })
	}
}

// reportProgress publishes new text at a bounded rate, ending on the latest.
func (s *Service) reportProgress(job *activeJob, r *run, progress string) {
	if progress == "" {
		return
	}
	if r.held = progress; r.throttle != nil || progress == job.Progress {
		return
	}
	r.throttle = s.registry.Clock.AfterFunc(s.registry.Limits.ProgressInterval, func() {
		s.during(job, r, func() {
			r.throttle = nil
			s.reportProgress(job, r, r.held)
		})
	})
	next := job.Job
	next.Progress, next.ProgressAt = progress, s.now()
	s.record(job, next, progressed)
}

// conclude is called with s.mu held, once the assistant has returned.
func (s *Service) conclude(job *activeJob, r *run, status Status, err error) {
	if job.run != r { // it was cancelled
		return
	}
	next := job.Job
	switch {
	case err == nil:
		s.end(job, status, "", &r.trace.result)
	case errors.Is(err, errStalled) && !job.retried:
		next.Status, job.retried = Queued, true
		s.record(job, next, retrying)
	case errors.Is(err, assistant.ErrRetryable):
		next.Status, next.Error = Waiting, s.reason(err)
		s.record(job, next, string(Failed))
	default:
		s.end(job, Failed, s.reason(err), nil)
	}
}

func (s *Service) reason(err error) string {
	return strings.ToValidUTF8(text.CutRunes(err.Error(), s.registry.Limits.ResultPreviewCharacters), "\uFFFD")
}

func (s *Service) assistant(id string) (assistant.Assistant, error) {
	if at := slices.Index(s.agentIDs, id); at >= 0 {
		return s.Assistants[at], nil
	}
	return nil, registry.NotFound("assistant", id).Next("choose one of: %s", strings.Join(s.agentIDs, ", "))
}

func (s *Service) project(id string) (assistant.Project, error) {
	var ids []string
	for _, project := range s.Projects {
		if project.ID == id {
			return project, nil
		}
		ids = append(ids, project.ID)
	}
	return assistant.Project{}, registry.NotFound("project", id).Next("choose one of: %s", strings.Join(ids, ", "))
}
