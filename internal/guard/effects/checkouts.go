package effects

import (
	"path"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/subpath"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/disk"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/programs"
)

// repositoryDepth is how far below a deleted folder another repository is looked for.
const repositoryDepth = 3

// repositoriesIn returns the tops of the repositories that an effect destroys, whole or in a part that has commits.
func (w *walker) repositoriesIn(e *effect) (tops []string) {
	if top, inside, found := strings.Cut(e.Path+"/", "/.git/"); found {
		part, _, _ := strings.Cut(inside, "/")
		isHistory := slices.Contains([]string{"", "objects", "refs", "packed-refs", "reftable", "logs", "modules", "HEAD", "index"}, part)
		if !isHistory || strings.HasSuffix(e.Path, ".lock") {
			return nil
		}
		return []string{top}
	}
	if e.Do != programs.Delete || !e.Recursive {
		return nil
	}
	if w.before.Stat(path.Join(e.Path, ".git")).Kind > disk.Missing {
		return []string{e.Path}
	}
	if path.Base(e.Path) == "node_modules" {
		return nil
	}
	w.before.Walk(e.Path, func(below string, _ disk.Entry) bool {
		if path.Base(below) == ".git" {
			tops = append(tops, path.Join(e.Path, path.Dir(below)))
			return false
		}
		hasEnough := len(tops) > mostGitQuestions
		return !hasEnough && strings.Count(below, "/") < repositoryDepth-1 && path.Base(below) != "node_modules"
	})
	return tops
}

// noteCheckouts tells a repository that has work from one that cloning brings back.
func (w *walker) noteCheckouts() {
	for i := range w.effects {
		e := &w.effects[i]
		if e.Do != programs.Delete {
			continue
		}
		at := slices.IndexFunc(e.repositories, func(top string) bool { return top != w.Workspace && w.mayLoseWork(e, top) })
		if at >= 0 {
			e.Checkout = e.repositories[at]
		}
	}
}

// mayLoseWork is true also if Git does not say.
func (w *walker) mayLoseWork(e *effect, top string) bool {
	if deletesFiles := subpath.Within(top, e.Path); deletesFiles {
		changes, known := w.changes(top, nil)
		if !known || slices.ContainsFunc(changes, isWork) || w.isAltered(programs.Written, top) {
			return true
		}
	}
	// A linked worktree and a submodule keep their commits elsewhere.
	if w.before.Stat(path.Join(top, ".git")).Kind == disk.File {
		return false
	}
	if !w.mayAskGit() {
		return true
	}
	unpushed, err := w.Machine.Git.HasUnpushed(w.ctx, top)
	return unpushed || err != nil
}
