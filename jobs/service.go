// Package jobs keeps sessions and jobs, and takes each job from its creation,
// through confirmation and the turn pipeline, to an assistant's answer.
package jobs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/patchbay-host/patchbay/internal/clock"
	"github.com/patchbay-host/patchbay/internal/store"
	"github.com/patchbay-host/patchbay/jobs/assistant"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
)

// Pipeline is the plugins that may rewrite a turn.
type Pipeline interface {
	TurnInput(context.Context, registry.Turn) (string, []registry.HookRun)
	TurnOutput(context.Context, registry.Turn) (string, []registry.HookRun)
}

// Config is what a Service is made of. The first assistant and the first
// project are the defaults; there must be one of each.
type Config struct {
	Store      *store.Store
	Pipeline   Pipeline
	Approvals  *approval.Queue
	Assistants []assistant.Assistant
	Projects   []assistant.Project
	// Concurrency is how many jobs run at once; 0 means the catalogue's default.
	Concurrency int
}

// Service is the provider of jobs.*, sessions.* and agents.*.
type Service struct {
	Config
	registry *registry.Registry
	agentIDs []string // of Assistants
	ctx      context.Context
	cancel   context.CancelCauseFunc
	runs     sync.WaitGroup
	revision atomic.Uint64

	// mu orders each change with its events, and guards what follows.
	mu       sync.Mutex
	active   map[string]*activeJob
	queue    []*activeJob
	running  map[string]bool // the sessions whose assistant is at work
	prunedAt string          // the day
}

// activeJob is a job that has not ended, as it is stored.
type activeJob struct {
	Job
	// leave undoes what its status set up: a request for approval, or a mark
	// of background work.
	leave   func()
	run     *run // nil unless running
	retried bool // after a stall
	ended   chan struct{}
}

// Open recovers the stored jobs, and provides the operations.
func Open(ctx context.Context, r *registry.Registry, config Config) (*Service, error) {
	config.Concurrency = cmp.Or(config.Concurrency, r.Limits.ConcurrentJobs)
	if limit := r.Limits.MaxConcurrentJobs; config.Concurrency < 1 || config.Concurrency > limit {
		return nil, fmt.Errorf("%d jobs cannot run at once; choose 1 to %d", config.Concurrency, limit)
	}
	s := &Service{Config: config, registry: r, active: map[string]*activeJob{}, running: map[string]bool{}}
	for _, a := range config.Assistants {
		id := a.Describe(ctx).ID
		if slices.Contains(s.agentIDs, id) {
			return nil, fmt.Errorf("two assistants have the id %q; rename one", id)
		}
		s.agentIDs = append(s.agentIDs, id)
	}
	s.ctx, s.cancel = context.WithCancelCause(context.WithoutCancel(ctx))
	if err := s.recover(ctx); err != nil {
		s.cancel(err)
		return nil, fmt.Errorf("recover jobs: %w", err)
	}
	s.provide()
	return s, nil
}

// Close fails the jobs that are queued or running, and waits for their
// assistants to stop. Jobs that wait for confirmation stay as they are.
func (s *Service) Close() {
	s.mu.Lock()
	s.cancel(errHostStopped)
	for _, job := range s.active {
		switch job.Status {
		case Waiting:
			job.leave()
		case Queued:
			s.end(job, Failed, errHostStopped.Error(), nil)
		default:
		}
	}
	s.mu.Unlock()
	s.runs.Wait()
}

// recover never reruns a job: it may have done half its work already.
func (s *Service) recover(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var waiting []Job
	err := s.change(ctx, func(tx *store.Tx) (err error) {
		err = tx.Exec("UPDATE jobs SET status = ?, error = ?, updated_at = ? WHERE status IN (?, ?)",
			Failed, errInterrupted.Error(), s.now(), Queued, Running)
		if err != nil {
			return err
		}
		if waiting, err = selectJobs(tx, "WHERE j.status = ? ORDER BY j.seq", Waiting); err != nil {
			return err
		}
		return s.prune(tx)
	})
	if err != nil {
		return err
	}
	for _, job := range waiting {
		s.awaitConfirmation(s.activate(job), 0)
	}
	return nil
}

func (s *Service) activate(job Job) *activeJob {
	active := &activeJob{Job: job, leave: func() {}, ended: make(chan struct{})}
	s.active[job.ID] = active
	return active
}

// Revision grows with each stored change to a session or job, before anyone is
// told of it. While it stands, so do the lists.
func (s *Service) Revision() uint64 { return s.revision.Load() }

// change is the one way to write to the store.
func (s *Service) change(ctx context.Context, work func(*store.Tx) error) error {
	defer s.revision.Add(1)
	return s.Store.Do(ctx, work)
}

func (s *Service) now() string { return clock.Stamp(s.registry.Clock.Now()) }

// Wait returns a job's trace once the job has ended.
func (s *Service) Wait(ctx context.Context, id string) (Trace, error) {
	s.mu.Lock()
	job := s.active[id]
	s.mu.Unlock()
	if job != nil {
		select {
		case <-job.ended:
		case <-s.ctx.Done():
			return Trace{}, errHostStopped
		case <-ctx.Done():
			return Trace{}, ctx.Err()
		}
	}
	return s.trace(ctx, id)
}
