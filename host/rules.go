package host

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
)

// Rules have no instance and no state, so they need no queue: each asker runs them itself.

// withRules puts a question's own rules before the plugins.
func (h *Host) withRules(named []pipeline.NamedRules, plugins []participant) []participant {
	if len(named) == 0 {
		return plugins
	}
	first := make([]participant, len(named))
	for i, n := range named {
		expected := pipeline.Expected{ID: n.ID, Required: true, Hooks: []string{abi.OnToolCall}}
		first[i] = participant{Expected: expected, rules: n.Rules, reporter: h.newReporter(n.ID)}
	}
	return slices.Concat(first, plugins)
}

func (r *round) askRules(s *participant, patience time.Duration) outcome {
	call, isTyped := r.question.Input.(topics.OnToolCall)
	if !isTyped {
		return skip(errUnavailable(s.ID, "rules judge only the calls of a session"))
	}
	ctx, cancel := context.WithTimeout(r.ctx, patience)
	defer cancel()
	reply, err := s.rules.Reply(ctx, call, r.question.Home)
	if errors.Is(err, context.DeadlineExceeded) {
		return outcome{err: errTimeout("the rules of %s were not all tried by the deadline", s.ID)}
	}
	return outcome{replied: reply != nil, json: reply, err: abi.AsError(err)}
}

// countGuests leaves out rules, which take less time than a goroutine takes to start.
func countGuests(group []*verdictState) (guests int) {
	for _, state := range group {
		if state.rules == nil {
			guests++
		}
	}
	return guests
}
