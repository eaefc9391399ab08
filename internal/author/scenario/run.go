package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/board"
	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/author/rehearsal"
	"github.com/patchbay-host/patchbay/internal/base/clock"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// Failure is the first step that did not go as expected.
type Failure struct {
	// Step counts from 1. Loading is step 0.
	Step        int          `json:"step"`
	Action      string       `json:"action"`
	Differences []Difference `json:"differences"`
	// Logs are those of that step.
	Logs []host.LogLine `json:"logs"`
}

// run is one scenario under way.
type run struct {
	*rehearsal.Rehearsal
	clock    *clock.Virtual
	world    *world
	tested   []*manifests.Manifest
	settings map[string]string
	seen     progress
	streams  streams
}

// poll is how often a run looks at what it cannot be told about.
const poll = time.Millisecond

// Run plays s. The Failure is nil if it passes.
func (s *Scenario) Run(ctx context.Context, config station.Config, plugins Plugins) (*Failure, error) {
	config.Variables = s.environment()
	d, err := newDisk(config.Variables["HOME"])
	if err != nil {
		return nil, err
	}
	defer d.close() //nolint:errcheck // at worst a temp folder stays
	w := &world{disk: d}
	if err := w.add(s.Given); err != nil {
		return nil, err
	}
	return s.runIn(ctx, w, config, plugins)
}

func (s *Scenario) runIn(ctx context.Context, w *world, config station.Config, plugins Plugins) (*Failure, error) {
	start, err := s.start()
	if err != nil {
		return nil, err
	}
	r := &run{clock: clock.NewVirtual(start), world: w, settings: map[string]string{}}
	config.Clock, config.AssumesCheckpoints = r.clock, s.Checkpoints
	w.connect(&config, s.everGiven())
	r.Rehearsal, err = rehearsal.Open(ctx, config, s.Agent)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer r.streams.readers.Wait()
	defer r.Close()
	defer cancel()
	r.AnswerWith(w.answerTurn)
	r.GiveCommands(s.Given.Commands)

	steps, number := s.Steps, 1
	if len(steps[0].actions()) > 0 {
		steps, number = append([]Step{{}}, steps...), 0
	}
	if err := r.load(ctx, s, plugins); err != nil {
		return nil, err
	}
	for i, step := range steps {
		failure, err := r.play(ctx, step)
		if err != nil {
			return nil, fmt.Errorf("step %d: %w", number+i, err)
		} else if failure != nil {
			failure.Step, failure.Action = number+i, append(step.actions(), "loading")[0]
			return failure, nil
		}
	}
	return nil, nil
}

func (r *run) play(ctx context.Context, step Step) (*Failure, error) {
	limit := r.Registry.Limits.ScenarioStep
	limited, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("the plugin is still busy after %s; look for work that causes itself", limit))
	defer cancel()

	given := *cmp.Or(step.Given, &Given{})
	err := r.world.add(given)
	if err != nil {
		return nil, err
	}
	r.GiveCommands(given.Commands)
	r.world.setAnswer(step.Answer)
	o := &observation{}
	if step.Advance != "" {
		err = r.advance(limited, step.Advance)
	} else {
		err = r.settle(limited, func() { o.Error = abi.AsError(r.act(ctx, step, o)) })
	}
	if err == nil {
		err = r.observe(ctx, o)
	}
	if err != nil {
		return nil, err
	}
	patterns := step.Expect.patterns()
	differences := r.streams.await(o, patterns)
	if len(differences) == 0 {
		return nil, nil
	}
	return &Failure{Differences: differences, Logs: o.Logs}, nil
}

func (r *run) act(ctx context.Context, step Step, o *observation) error {
	switch {
	case step.Event != "":
		return r.Board.Raise(ctx, board.Event{Name: step.Event, Fields: step.Fields}, 0)
	case step.Turn != "":
		trace, err := r.RunTurn(ctx, step.Turn, "")
		o.Executed, o.Result = trace.Executed, trace.Job.Result
		return err
	case step.isInSession():
		return r.actInSession(ctx, step, o)
	case step.Hook != "":
		return r.runHook(ctx, step, o)
	case step.Set != nil:
		maps.Copy(r.settings, step.Set)
		return r.configure()
	case step.Call != "":
		request, kind := r.Resolve(r.qualify(step.Call), step.Input)
		if kind == manifests.Stream {
			r.streams.open(ctx, r.Rehearsal, request)
			return nil
		}
		result, err := r.Registry.Invoke(ctx, registry.TheOwner, request)
		o.Output = result.JSON
		return err
	}
	return nil
}

func (r *run) runHook(ctx context.Context, step Step, o *observation) error {
	answer, err := r.RunHook(ctx, r.Registry.Catalogue.Hook(step.Hook), step.Input, step.Text)
	o.Result = answer.Text
	o.Verdict = client.Verdict{Decision: answer.Decision, Reason: answer.Reason, Plugin: answer.Plugin, Rule: answer.Rule, Context: answer.Context}
	return err
}

// advance lets each timer have its full effect before the next is due.
func (r *run) advance(ctx context.Context, duration string) error {
	d, _ := time.ParseDuration(duration) // Parse has checked it
	for end := r.clock.Now().Add(d); r.clock.Step(end); {
		if err := r.settle(ctx, func() {}); err != nil {
			return err
		}
	}
	return nil
}

// settle runs action, and waits for all that follows. While a call awaits a
// timer, the clock moves on by itself, as far as that call's budget.
func (r *run) settle(ctx context.Context, action func()) error {
	var acting sync.WaitGroup
	done := r.Registry.Busy()
	acting.Go(func() {
		defer done()
		action()
	})
	deadlines := map[string]time.Time{}
	for ctx.Err() == nil {
		briefly, cancel := context.WithTimeout(ctx, poll)
		err := r.Registry.Settle(briefly)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
			acting.Wait()
			return nil
		}
		if a := r.Host.Activity(); a.Stalled != "" {
			if deadlines[a.Stalled].IsZero() {
				deadlines[a.Stalled] = r.clock.Now().Add(a.Budget)
			}
			r.clock.Step(deadlines[a.Stalled])
		}
	}
	return context.Cause(ctx)
}
