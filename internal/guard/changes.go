package guard

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/patchbay-host/patchbay/abi"
)

// What a turn has changed. A call's effects name most of it. What a script changes
// is in the checkpoints, or without them shows between two looks at the worktree.

// changes is one turn's.
type changes struct {
	// written has the paths that have changed. Awaited has those of calls that have
	// given no result, as they were before: such a call may have run, or been refused.
	written map[string]bool
	awaited map[string]fileStamp
	// before is the worktree as it was before the first script that no stop has seen.
	before *worktreeLook
	// scripts has the ids of those scripts' calls, and whether each was seen before it ran.
	scripts map[string]bool

	// isOpaque means that more may have changed than is known.
	isOpaque bool
	// hasWritten is since the model last stopped, and wasSeen means that it has stopped in this turn.
	hasWritten, wasSeen bool
}

func (ch *changes) hasNews() bool { return ch.hasWritten || len(ch.scripts) > 0 || len(ch.awaited) > 0 }

func (ch *changes) add(paths []string, most int) {
	if ch.written == nil {
		ch.written = map[string]bool{}
	}
	for _, path := range paths {
		ch.hasWritten = true
		if len(ch.written) < most {
			ch.written[path] = true
		} else if !ch.written[path] {
			ch.isOpaque = true
		}
	}
}

func (ch *changes) addScript(id string, isForeseen bool, most int) {
	if ch.scripts == nil {
		ch.scripts = map[string]bool{}
	}
	if len(ch.scripts) >= most {
		id, isForeseen = "", false
	}
	ch.scripts[id] = ch.scripts[id] || isForeseen
}

// changedBy returns the workspace's paths that a call names, and whether it may change others.
func changedBy(c caller, call knownCall) (paths []string, mayChangeMore bool) {
	mayChangeMore = call.Opaque
	for _, effect := range call.Effects {
		if effect.Do == "read" || effect.Place == "remote" {
			continue
		}
		_, isInside := inWorkspace(c.Workspace, effect.Path)
		switch {
		case !effect.Sure, isInside && effect.Recursive && effect.Do == "write": // as git checkout does to a whole folder
			mayChangeMore = true
		case isInside:
			paths = append(paths, effect.Path)
		}
	}
	return paths, mayChangeMore
}

// expectChanges is for a call that is about to run.
func (s *Service) expectChanges(ctx context.Context, c caller, call knownCall) {
	if !s.config.HasHook(c.Workspace, abi.OnStop) {
		return
	}
	paths, mayChangeMore := changedBy(c, call)
	stamps := map[string]fileStamp{}
	for _, path := range paths {
		stamps[path] = s.stampOf(path)
	}
	needsLook := false
	s.turns.edit(c.AssistantSession, func(t *turn) {
		ch := &t.changes
		if len(ch.awaited) < s.registry.Limits.TurnPaths {
			maps.Copy(stamps, ch.awaited) // the earlier ones stand
			ch.awaited = stamps
		}
		if mayChangeMore {
			ch.addScript(call.ID, true, s.registry.Limits.TurnPaths)
			needsLook = ch.before == nil && !s.takesCheckpoints()
		}
	})
	if !needsLook {
		return
	}
	look := s.lookAt(ctx, c.Workspace)
	s.turns.edit(c.AssistantSession, func(t *turn) {
		if t.changes.before == nil {
			t.changes.before = look
		}
	})
}

// noteChanges is for a call that has run.
func (s *Service) noteChanges(c caller, call knownCall) {
	if !s.config.HasHook(c.Workspace, abi.OnStop) {
		return
	}
	paths, mayChangeMore := changedBy(c, call)
	s.turns.edit(c.AssistantSession, func(t *turn) {
		t.changes.add(paths, s.registry.Limits.TurnPaths)
		if mayChangeMore {
			t.changes.addScript(call.ID, false, s.registry.Limits.TurnPaths)
		}
		for _, path := range paths {
			delete(t.changes.awaited, path)
		}
	})
}

// takeChanges returns onStop's changed, opaque and unchanged.
func (s *Service) takeChanges(ctx context.Context, c caller) (paths []string, isOpaque, isUnchanged bool) {
	var taken changes
	s.turns.edit(c.AssistantSession, func(t *turn) {
		taken = t.changes
		t.changes.awaited, t.changes.before, t.changes.scripts = nil, nil, nil
	})
	var found []string
	for path, before := range taken.awaited {
		if s.stampOf(path) != before {
			found = append(found, path)
		}
	}
	byScripts, isComplete := s.changedByScripts(ctx, c, taken)
	found = append(found, byScripts...)
	s.turns.edit(c.AssistantSession, func(t *turn) {
		ch := &t.changes
		ch.add(found, s.registry.Limits.TurnPaths)
		ch.isOpaque = ch.isOpaque || !isComplete
		paths, isOpaque, isUnchanged = slices.Sorted(maps.Keys(ch.written)), ch.isOpaque, ch.wasSeen && isComplete && !ch.hasWritten
		ch.hasWritten, ch.wasSeen = false, true
	})
	return append([]string{}, paths...), isOpaque, isUnchanged
}

func (s *Service) changedByScripts(ctx context.Context, c caller, taken changes) (paths []string, isComplete bool) {
	switch {
	case len(taken.scripts) == 0:
		return nil, true
	case !s.takesCheckpoints():
		return s.changedSince(ctx, c.Workspace, taken.before)
	case c.job == nil: // whose one call is still open
		s.followState(ctx, c.AssistantSession, idle)
	}
	ctx, cancel := context.WithTimeout(ctx, s.registry.Limits.CheckpointLook)
	defer cancel()
	all, err := s.config.Checkpoints.List(ctx, c.Workspace)
	isComplete = err == nil && !slices.Contains(slices.Collect(maps.Values(taken.scripts)), false)
	for _, checkpoint := range all {
		if !taken.scripts[checkpoint.Key] || checkpoint.Session != keyOf(c.AssistantSession).String() {
			continue
		}
		isComplete = isComplete && !checkpoint.Missed
		for _, name := range checkpoint.Changed {
			if !filepath.IsAbs(name) { // which lies outside the workspace
				paths = append(paths, filepath.Join(c.Workspace, name))
			}
		}
	}
	return paths, isComplete
}
