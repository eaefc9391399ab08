package undo

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/patchbay-host/patchbay/internal/base/clock"
	"github.com/patchbay-host/patchbay/internal/guard/checkpoints"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// The store's answers in the catalogue's types, within its limits.

// shownPath escapes a name that is not UTF-8, which JSON would alter.
func shownPath(path string) string {
	if utf8.ValidString(path) {
		return path
	}
	quoted := strconv.Quote(path)
	return quoted[1 : len(quoted)-1]
}

// first converts at most so many items, and counts the rest.
func first[From, To any](most int, all []From, convert func(From) To) (shown []To, more int64) {
	shown = []To{}
	for _, item := range all[:min(most, len(all))] {
		shown = append(shown, convert(item))
	}
	return shown, int64(len(all) - len(shown))
}

func (s *service) shownCheckpoints(all []checkpoints.Checkpoint) []client.Checkpoint {
	const fewestPaths = 10
	room := s.registry.Limits.CheckpointPathsListed
	shown, _ := first(s.registry.Limits.CheckpointsListed, all, func(c checkpoints.Checkpoint) client.Checkpoint {
		one := s.shownCheckpoint(c, max(room, fewestPaths))
		room -= len(one.Changed)
		return one
	})
	return shown
}

func (s *service) shownCheckpoint(c checkpoints.Checkpoint, mostPaths int) client.Checkpoint {
	shown := client.Checkpoint{
		ID: strconv.FormatInt(c.ID, 10), At: clock.Stamp(c.Time), Summary: s.registry.AllSecrets.Mask(c.Summary),
		IsUndo: c.IsUndo, Undone: c.Undone, Caveat: caveatOn(c), MoreLacks: int64(c.MoreLacks),
	}
	shown.Assistant, shown.Session, _ = strings.Cut(c.Session, "/")
	shown.Changed, shown.MoreChanged = first(mostPaths, c.Changed, shownPath)
	shown.Lacks, _ = first(len(c.Lacks), c.Lacks, shownLack)
	return shown
}

func caveatOn(c checkpoints.Checkpoint) string {
	switch {
	case c.Missed:
		return "not covered: the call went on without a whole checkpoint, and may have changed more"
	case c.Unconfirmed:
		return "its end was not reported, so some of these changes may be yours"
	case c.Shared:
		return "another session was at work too, and may have made some of these changes"
	}
	return ""
}

func shownLack(lack checkpoints.Lack) client.PathNote {
	return client.PathNote{Path: shownPath(lack.Path), Note: string(lack.Cause)}
}

func shownStep(step checkpoints.Step) client.PathNote {
	if step.To.Kind == checkpoints.Absent {
		return client.PathNote{Path: shownPath(step.Path), Note: "remove"}
	}
	return client.PathNote{Path: shownPath(step.Path), Note: "restore"}
}

func (s *service) shownPlan(workspace string, plan checkpoints.Plan) client.UndoPlan {
	most := s.registry.Limits.CheckpointPathsListed
	isForceable := slices.ContainsFunc(plan.Left, func(left checkpoints.Left) bool { return left.Forceable })
	shown := client.UndoPlan{Workspace: workspace, Digest: plan.Digest(), Checkpoints: s.shownCheckpoints(plan.Checkpoints), Forceable: isForceable}
	shown.Steps, shown.MoreSteps = first(most, plan.Steps, shownStep)
	shown.Lacks, _ = first(most, plan.Lacks, shownLack)
	shown.Left, shown.MoreLeft = first(most, plan.Left, func(left checkpoints.Left) client.PathNote {
		return client.PathNote{Path: shownPath(left.Path), Note: left.Why}
	})
	return shown
}
