package jobs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/patchbay-host/patchbay/internal/base/clock"
	"github.com/patchbay-host/patchbay/internal/base/redact"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/jobs/assistant"
	"github.com/patchbay-host/patchbay/registry"
)

var errStalled = errors.New("the assistant reported nothing for too long")

// run is one attempt at a job.
type run struct {
	cancel context.CancelCauseFunc

	// The job's claim guards these.
	stall    clock.Timer // nil unless the assistant is running
	throttle clock.Timer // set while progress must wait
	held     string      // the progress that waits
	asking   int         // the questions that wait for the owner
	endsWait bool        // it was cancelled among its hooks, and those who wait for the job wait for their runs

	mu          sync.Mutex
	turn        turn
	turnChanged bool
}

// start runs a job that has got a slot. The caller holds no claim.
func (s *Service) start(job *activeJob) {
	job.claim.TakeWhenFree()
	defer job.claim.Release()
	if job.Status == Queued && s.ctx.Err() != nil {
		s.end(job, Failed, errHostStopped.Error(), nil)
	}
	if job.Status != Queued { // it has ended since it got the slot
		s.passSlotOn(job)
		return
	}
	next := job.Job
	next.Status, next.Attempts, next.Progress, next.ProgressAt = Running, next.Attempts+1, "", ""
	s.record(job, next, started)

	ctx, cancel := context.WithCancelCause(s.ctx)
	r, snapshot := &run{cancel: cancel}, job.Job
	job.run = r
	s.runs.Add(1) // under the claim, so that Close waits for it
	job.claim.AfterRelease(func() { go s.work(ctx, job, r, snapshot) })
}

// passSlotOn starts the next job in job's slot. The caller holds job's claim.
func (s *Service) passSlotOn(job *activeJob) {
	if next := s.slots.free(job.SessionID); next != nil {
		job.claim.AfterRelease(func() { s.start(next) })
	}
}

// work is the goroutine of a run.
func (s *Service) work(ctx context.Context, job *activeJob, r *run, snapshot Job) {
	defer s.runs.Done()
	defer s.registry.Busy()() // for what follows the freeing of its slot
	defer r.cancel(nil)
	status, err := s.execute(ctx, job, r, snapshot)
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	job.claim.TakeWhenFree()
	defer job.claim.Release()
	s.conclude(job, r, status, err)
	s.passSlotOn(job)
}

// execute takes a job's text through the input hooks, the assistant and the
// output hooks. It holds no lock or claim.
func (s *Service) execute(ctx context.Context, job *activeJob, r *run, snapshot Job) (Status, error) {
	request := registry.Turn{Text: snapshot.Instruction, AgentID: snapshot.AgentID, Job: registry.MustEncode(snapshot), Depth: snapshot.depth}
	executed, hooks := s.Pipeline.TurnInput(ctx, request)
	if _, denied := pipeline.Denial(hooks); !denied && ctx.Err() == nil && s.Guard != nil {
		guarded, end := s.Guard.BeginJob(ctx, pipeline.Job{
			Session: s.guardedSession(snapshot), Prompt: executed, Depth: snapshot.depth, Trace: r.noteHooks, IsHarmless: snapshot.AgentID == assistant.EchoID,
		})
		defer end()
		executed, hooks = guarded.Text, append(hooks, guarded.Runs...)
	}
	if denial, denied := pipeline.Denial(hooks); denied && ctx.Err() == nil {
		r.noteInput("", withoutTexts(hooks))
		return Failed, deniedError{denial}
	}
	r.noteInput(executed, s.cutTexts(hooks))
	if ctx.Err() != nil {
		return Failed, ctx.Err()
	}

	answer, err := s.consult(ctx, job, r, snapshot, executed)
	if err != nil {
		return Failed, err
	}
	request.Text = strings.ToValidUTF8(text.CutBytes(answer.Text, s.registry.Limits.ResultBytes), "\uFFFD")
	if answer.HandedOff {
		r.noteOutput(request.Text, request.Text, nil)
		return HandedOff, nil
	}

	result, hooks := s.Pipeline.TurnOutput(ctx, request)
	if denial, denied := pipeline.Denial(hooks); denied {
		r.noteOutput("", "", withoutTexts(hooks))
		return Failed, fmt.Errorf("the answer was withheld: %s", denial.Reason)
	}
	r.noteOutput(request.Text, result, s.cutTexts(hooks))
	return Completed, nil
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
	s.beginWatching(job, r)
	defer s.endWatching(job, r)
	defer func() {
		if crash := recover(); crash != nil {
			err = fmt.Errorf("the assistant crashed: %v", crash)
		}
	}()
	return chosen.Run(ctx, assistant.Task{
		JobID: snapshot.ID, SessionID: snapshot.SessionID, Instruction: instruction, Project: project, Thread: snapshot.Thread,
		SetThread: func(thread string) { s.during(job, r, func() { job.Thread = thread }) },
		Ask: func(ctx context.Context, question assistant.Question) (bool, error) {
			return s.answerQuestion(ctx, job, r, snapshot, question)
		},
		Progress: func(progress string) {
			s.during(job, r, func() {
				s.watchForStall(r)
				s.reportProgress(job, r, text.CutBytes(strings.TrimSpace(progress), redact.Reach))
			})
		},
	})
}

// conclude is called with the job's claim held, once the assistant has returned.
func (s *Service) conclude(job *activeJob, r *run, status Status, err error) {
	if job.run != r {
		s.concludeCancelled(job, r)
		return
	}
	next := job.Job
	switch {
	case err == nil:
		s.end(job, status, "", new(r.result()))
	case errors.As(err, new(deniedError)):
		s.endDenied(job, s.reason(err))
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

// concludeCancelled stores the hooks that were running when the job was
// cancelled. One of them may have done it.
func (s *Service) concludeCancelled(job *activeJob, r *run) {
	job.collectTurn(r)
	if job.unstoredTurn != nil {
		s.saveOrKeep(job, job.Job)
	}
	if r.endsWait {
		s.endWait(job)
	}
}

func (s *Service) reason(err error) string {
	masked := s.registry.EvidentSecrets.Mask(err.Error()) // before it is cut
	return strings.ToValidUTF8(text.CutRunes(masked, s.registry.Limits.ResultPreviewCharacters), "\uFFFD")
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
