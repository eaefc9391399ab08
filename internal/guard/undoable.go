package guard

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/subpath"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/internal/guard/checkpoints"
)

// What a call's effects ask of its checkpoint, and what guards are told of that.

const wildcards = "*?["

func isSet(flag *bool) bool   { return flag != nil && *flag }
func isUnset(flag *bool) bool { return flag != nil && !*flag }

func isPattern(e topics.Effect) bool {
	return !e.Sure && e.Exists == nil && strings.ContainsAny(e.Path, wildcards)
}

func isInHistory(e topics.Effect) bool { return strings.Contains(e.Path, "/.git/") }

// changesFiles leaves out what no checkpoint holds, and so needs none: Git's own bookkeeping, and devices.
func changesFiles(e topics.Effect) bool {
	isDevice := subpath.Within(e.Path, "/dev") && !subpath.Within(e.Path, "/dev/shm") || subpath.Within(e.Path, "/proc") || subpath.Within(e.Path, "/sys")
	return e.Do != "read" && e.Place != "remote" && !isDevice && (!isInHistory(e) || isSet(e.Unsaved))
}

func needsCheckpoint(tool topics.Tool) bool {
	return tool.Opaque || slices.ContainsFunc(tool.Effects, changesFiles)
}

// heldPath is what a checkpoint names for an effect. It is "" where that would be all of the workspace,
// since a named folder is held with all that Git ignores in it.
func heldPath(e topics.Effect, workspace string) string {
	if !isPattern(e) {
		if e.Do == "write" && e.Recursive && subpath.Within(workspace, e.Path) {
			return ""
		}
		return e.Path
	}
	below, isInside := strings.CutPrefix(e.Path, workspace+"/")
	if !isInside || !isSet(e.Unsaved) {
		return ""
	}
	if at := strings.IndexAny(below, wildcards); at >= 0 && strings.Contains(below[:at], "/") {
		return filepath.Join(workspace, filepath.Dir(below[:at]))
	}
	return ""
}

// scopeOf is what a checkpoint must hold for some effects.
func scopeOf(effects []topics.Effect, workspace string) (call checkpoints.Call) {
	for _, e := range effects {
		if !changesFiles(e) {
			continue
		}
		path := heldPath(e, workspace)
		call.Opaque = call.Opaque || path != e.Path
		switch {
		case path == "":
		case isSet(e.Exists) && !e.Recursive && e.To == "": // as mkdir -p does nothing to what a folder has
			call.Points = append(call.Points, path)
		default:
			call.Paths = append(call.Paths, path)
		}
	}
	return call
}

func isDeletion(e topics.Effect) bool { return e.Do == "delete" && e.To == "" }

// risksWork reports whether an effect may destroy what Git could not bring back.
func risksWork(e topics.Effect) bool {
	destroys := isSet(e.Unsaved) || isDeletion(e) || e.Replaces || e.Do == "write" && e.Recursive
	return changesFiles(e) && destroys && !isUnset(e.Unsaved) && !isUnset(e.Exists) && (e.Place != "temp" || isSet(e.Unsaved)) && matchesAny(e)
}

// matchesAny is false only for a pattern that one folder's names show to match nothing.
func matchesAny(e topics.Effect) bool {
	if !isPattern(e) || isSet(e.Unsaved) || strings.ContainsAny(filepath.Dir(e.Path), wildcards) {
		return true
	}
	matches, err := filepath.Glob(e.Path)
	return len(matches) > 0 || err != nil
}

// coverage is what a checkpoint holds.
type coverage interface {
	Holds(path string) bool
	IsWhole() bool
}

// assumedCoverage holds all but a repository's history.
type assumedCoverage struct{ exists func(path string) bool }

func (a assumedCoverage) Holds(path string) bool {
	return !strings.Contains(path+"/", "/.git/") && !a.exists(path+"/.git")
}

func (assumedCoverage) IsWhole() bool { return true }

// withUndoable tells the guards what the call's checkpoint will hold. A host that keeps none says nothing.
func (s *Service) withUndoable(ctx context.Context, c caller, call knownCall) knownCall {
	if s.config.AssumesCheckpoints {
		call.Effects = markUndoable(call.Effects, c.Workspace, assumedCoverage{s.exists})
		return call
	}
	if s.config.Checkpoints == nil || !slices.ContainsFunc(call.Effects, risksWork) {
		return call
	}
	call.bareEffects = call.Effects
	var held checkpoints.Coverage
	if c.held != nil {
		held = *c.held
	} else if !s.config.CheckpointsOff {
		ctx, cancel := context.WithTimeout(ctx, s.registry.Limits.Disk)
		defer cancel()
		risky := slices.DeleteFunc(slices.Clone(call.Effects), func(e topics.Effect) bool { return !risksWork(e) })
		held = s.config.Checkpoints.Foresee(ctx, c.Workspace, scopeOf(risky, c.Workspace))
	}
	call.Effects = markUndoable(call.Effects, c.Workspace, held)
	return call
}

// markUndoable never clears unsaved, so that a guard which knows nothing of checkpoints protects no less.
func markUndoable(effects []topics.Effect, workspace string, held coverage) []topics.Effect {
	effects = slices.Clone(effects)
	for i, e := range effects {
		if !risksWork(e) || e.Undoable != nil {
			continue
		}
		if path := heldPath(e, workspace); path != "" {
			e.Undoable = new(held.Holds(path))
		} else if !held.IsWhole() {
			e.Undoable = new(false)
		}
		if isUnset(e.Undoable) && isDeletion(e) && e.Place == "workspace" {
			e.Unsaved = new(true)
		}
		effects[i] = e
	}
	return effects
}

// wasForeseen reports whether the guards were told of a call's checkpoint what it turned out to be.
func wasForeseen(call knownCall, workspace string, held checkpoints.Coverage) bool {
	return call.bareEffects == nil || slices.EqualFunc(call.Effects, markUndoable(call.bareEffects, workspace, held), func(told, truth topics.Effect) bool {
		return isSet(told.Undoable) == isSet(truth.Undoable) && isUnset(told.Undoable) == isUnset(truth.Undoable)
	})
}
