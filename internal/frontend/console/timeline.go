package console

import (
	"encoding/json"
	"slices"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/worddiff"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/registry"
)

// step is one hook of a turn's timeline.
type step struct {
	registry.HookRun
	Budget int
	// Percent is how much of the budget it took; never too little to see.
	Percent float64
	// A rewrite has a Diff, a Change in words, or both if it was cut.
	Diff   []worddiff.Piece
	Change string
}

// stage follows a text through the runs of some hooks.
func stage(listed []any, text string, budget int, hooks ...string) ([]step, error) {
	var runs []registry.HookRun
	if err := json.Unmarshal(registry.MustEncode(listed), &runs); err != nil {
		return nil, err
	}
	var steps []step
	for _, run := range runs {
		if !slices.Contains(hooks, run.Hook) {
			continue
		}
		s := step{HookRun: run, Budget: budget, Percent: min(max(100*run.Ms/float64(budget), 0.6), 100)}
		s.Change = pipeline.UnshownChange(run, runs)
		if run.Outcome == registry.Rewrote && s.Change == "" {
			s.Diff, s.Change = pipeline.Compare(text, run)
			text = run.Text
		}
		steps = append(steps, s)
	}
	return steps, nil
}

// Consequence is what followed from a run that has an error.
func (s step) Consequence() string {
	isRewriter := s.Hook == abi.OnTurnInput || s.Hook == abi.OnTurnOutput
	switch {
	case s.Decision != "":
		return "It failed."
	case s.Outcome == registry.Skipped:
		return "It was not asked."
	case isRewriter:
		return "The text was kept as it was."
	}
	return "It gave no verdict."
}
