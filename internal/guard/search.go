package guard

import (
	"cmp"
	"context"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/registry"
)

// The operations that read the activity.

// callFilter asks for the calls that match all of its fields that are set.
type callFilter struct{ SessionID, Query, Decision, Plugin, Project, Assistant string }

func (s *Service) matches(f callFilter, e entry) bool {
	plugins := []string{e.Plugin}
	searched := []string{e.Tool, e.Summary, e.Reason, e.Plugin, e.Rule, e.Call, e.Cwd, e.SessionID, e.Assistant}
	for _, run := range e.Skipped {
		plugins = append(plugins, run.Plugin)
		searched = append(searched, run.Plugin, run.Error)
	}
	switch {
	case f.SessionID != "" && f.SessionID != e.SessionID,
		f.Decision != "" && f.Decision != e.Decision,
		f.Assistant != "" && !strings.EqualFold(f.Assistant, e.Assistant),
		f.Plugin != "" && !slices.ContainsFunc(plugins, func(id string) bool { return strings.EqualFold(id, f.Plugin) }),
		f.Project != "" && filepath.Clean(f.Project) != filepath.Clean(e.Root) && !strings.EqualFold(f.Project, s.sessions.projectOf(e.Root)):
		return false
	}
	return text.HasWords(f.Query, searched...)
}

type listInput struct {
	callFilter
	Before int64
	Limit  int
}

type listOutput struct {
	Sessions []sessionEntry `json:"sessions"`
	Calls    []entry        `json:"calls"`
}

func (s *Service) listActivity(ctx context.Context, _ *registry.Call, in listInput) (listOutput, error) {
	s.activity.flush()
	sessions, err := s.activity.storedSessions(ctx)
	if err != nil {
		return listOutput{}, err
	}
	calls, err := s.newestCalls(ctx, in)
	slices.Reverse(calls)
	return listOutput{sessions, calls}, err
}

// callsPerRead is how many calls a search holds in memory, besides its matches.
const callsPerRead = 200

// newestCalls reads back in time until it has enough.
func (s *Service) newestCalls(ctx context.Context, in listInput) ([]entry, error) {
	found := []entry{}
	limit := cmp.Or(in.Limit, s.registry.Limits.ListLength)
	before := cmp.Or(in.Before, math.MaxInt64)
	for len(found) < limit {
		calls, err := s.activity.storedCalls(ctx, "seq < ? AND ? IN ('', session) ORDER BY seq DESC LIMIT ?", before, in.SessionID, callsPerRead)
		if err != nil || len(calls) == 0 {
			return found, err
		}
		for _, call := range calls {
			if s.matches(in.callFilter, call) {
				found = append(found, call.shown())
			}
			before = call.Seq
		}
	}
	return found[:limit], nil
}

type followInput struct {
	callFilter
	After int64
}

func (s *Service) followActivity(ctx context.Context, _ *registry.Call, in followInput, emit func(entry) error) error {
	changed := make(chan struct{}, 1)
	defer s.registry.Listen(func(event registry.Event) {
		if event.Topic == activityChanged {
			select {
			case changed <- struct{}{}:
			default:
			}
		}
	})()
	for {
		s.activity.flush()
		calls, err := s.activity.storedCalls(ctx, "seq > ? ORDER BY seq", in.After)
		if err != nil {
			return err
		}
		for _, call := range calls {
			in.After = call.Seq
			if !s.matches(in.callFilter, call) {
				continue
			}
			if err := emit(call.shown()); err != nil {
				return err
			}
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
