package checkpoints

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/guard/checkpoints/internal/vault"
)

// Outcome is what an undo did.
type Outcome struct {
	// ID is the undo's own checkpoint, or 0 if it changed nothing.
	ID   int64
	Done []Step
	// Left has those of the plan, and the steps that could not be taken after all.
	Left []Left
}

// Undo applies a plan. A path that is no longer as the plan found it is left, even with Force.
// After a kill, the same request plans the rest.
func (s *Store) Undo(ctx context.Context, plan Plan) (Outcome, error) {
	if len(plan.Steps) == 0 {
		return Outcome{Left: plan.Left}, nil
	}
	return ask(ctx, s, plan.root, func(w *workspace) (Outcome, error) {
		if ctx.Err() != nil {
			return Outcome{}, ctx.Err()
		}
		return w.undo(plan)
	})
}

func (w *workspace) undo(plan Plan) (Outcome, error) {
	r := &vault.Record{Time: w.store.options.Clock.Now(), Call: vault.Call{Summary: plan.summary(), Reverts: map[string][]int64{}}}
	for _, step := range plan.Steps {
		r.Scope.Points = append(r.Scope.Points, step.path)
		r.Reverts[step.path] = step.reverts
	}
	// What is about to be overwritten must be on the disk first.
	_, err := w.begin(w.store.ctx, r)
	if err == nil {
		err = w.checked(w.vault.Sync())
	}
	if err != nil {
		return Outcome{}, fmt.Errorf("nothing was undone, since the undo could not be made a checkpoint: %w", err)
	}

	outcome := Outcome{Left: slices.Clone(plan.Left)}
	var steps []Step
	for _, step := range plan.Steps {
		if now := w.tree.State(step.path); now.Same(step.From) {
			steps = append(steps, step)
		} else {
			outcome.Left = append(outcome.Left, Left{step.Path, changedSince, true})
		}
	}
	failures := restorer{root: w.root, temporary: temporaryOf(r), vault: w.vault, reached: w.store.reached}.apply(steps)
	for i, step := range steps {
		if failures[i] == nil {
			outcome.ID, outcome.Done = r.ID, append(outcome.Done, step)
		} else {
			outcome.Left = append(outcome.Left, Left{Path: step.Path, Why: innermost(failures[i]).Error()})
		}
	}
	return outcome, w.end(r)
}

func (p Plan) summary() string {
	if len(p.Checkpoints) == 1 {
		return strings.TrimSpace(fmt.Sprintf("undo %d %s", p.Checkpoints[0].ID, p.Checkpoints[0].Summary))
	}
	return fmt.Sprintf("undo %d to %d", p.Checkpoints[len(p.Checkpoints)-1].ID, p.Checkpoints[0].ID)
}

// innermost is the cause without the names of calls and temporary files.
func innermost(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
