package effects

import (
	"path"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/subpath"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/disk"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/programs"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/unknown"
)

// Git tells what is uncommitted before the call. This is what the call's steps have changed about that.

// mostAlteredPatterns is how many are matched, before a pattern counts as all of its folder.
const mostAlteredPatterns = 16

// altered is some real paths, each with all below it.
type altered struct {
	// holders are the paths and the folders above them.
	paths, holders map[string]bool
	patterns       []patternBelow
}

type patternBelow struct{ folder, pattern string }

func (a *altered) add(real string) {
	if a.paths == nil {
		a.paths, a.holders = map[string]bool{}, map[string]bool{}
	}
	a.paths[real] = true
	for name := real; !a.holders[name]; name = path.Dir(name) {
		a.holders[name] = true
	}
}

// overlaps leaves out the patterns.
func (a *altered) overlaps(real string) bool {
	found := a.holders[real]
	for name := real; name != "/" && !found; name = path.Dir(name) {
		found = a.paths[name]
	}
	return found
}

// alter passes over a path that may be anywhere, which says no more than an opaque step does.
func (w *walker) alter(how programs.Alteration, at location, recursive bool) {
	a := &w.altered[how]
	switch {
	case at.known:
		a.add(at.path)
	case at.fixed == "" || at.fixed == "/":
	case len(a.patterns) == mostAlteredPatterns:
		a.add(at.fixed)
	default:
		p := patternBelow{at.fixed, strings.TrimPrefix(at.path, at.fixed)}
		if recursive {
			p.pattern += "/**"
		}
		if !slices.Contains(a.patterns, p) {
			a.patterns = append(a.patterns, p)
		}
	}
}

// noteWritten passes over what holds no new work: an empty folder, a history, and what Git brings back from one.
func (w *walker) noteWritten(a programs.Access, e effect) {
	if a.Do == programs.Write && !a.FromHistory && !e.remote && !e.isOnlyMade && !strings.Contains(e.Path, "/.git/") {
		w.alter(programs.Written, e.at, e.Recursive)
	}
}

func (w *walker) isAltered(how programs.Alteration, real string) bool {
	a := &w.altered[how]
	return a.overlaps(real) || slices.ContainsFunc(a.patterns, func(p patternBelow) bool { return w.mayReach(p, real) })
}

// mayReach reports whether a pattern may match a real path, or something below it.
func (w *walker) mayReach(p patternBelow, real string) bool {
	if !subpath.Within(real, p.folder) {
		return subpath.Within(p.folder, real)
	}
	below := strings.TrimPrefix(real, p.folder)
	steps, depth := strings.Split(p.pattern, "/"), 1+strings.Count(below, "/")
	if w.disk.Stat(real).Kind != disk.File { // the rest of the pattern may lie below it
		steps = steps[:min(depth, len(steps))]
		if at := slices.Index(steps, "**"); at >= 0 {
			steps = steps[:at+1]
		}
	}
	return !w.spend(len(steps)*depth) || disk.MatchPath(strings.Join(steps, "/"), below)
}

func (c *running) Alter(how programs.Alteration, name string) {
	if !c.scope.muted && c.scope.remote == "" {
		c.alter(how, c.locate(name, false, c.scope), true)
	}
}

func (c *running) IsAltered(how programs.Alteration, real string) bool { return c.isAltered(how, real) }

func (c *running) AddWorktree(folder, history string) {
	if !c.scope.muted && c.scope.remote == "" {
		c.worktrees[c.worktreeKey(folder)] = c.absolute(history, c.scope)
	}
}

func (c *running) AddedWorktree(name string) (top, history string) {
	if len(c.worktrees) == 0 || c.scope.remote != "" {
		return "", ""
	}
	for folder := c.worktreeKey(name); folder != path.Dir(folder); folder = path.Dir(folder) {
		if history, found := c.worktrees[folder]; found {
			return folder, history
		}
	}
	return "", ""
}

// worktreeKey keeps the unknown parts of a path, so that one folder from mktemp is not taken for another.
func (c *running) worktreeKey(name string) string {
	if real, known := c.Locate(name, true); known {
		return real
	}
	return path.Clean(unknown.WithoutDoubt(c.absolute(name, c.scope)))
}
