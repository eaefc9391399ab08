package effects

import (
	"path"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/gitstate"
	"github.com/patchbay-host/patchbay/internal/base/subpath"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/disk"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/programs"
)

const (
	// mostGitQuestions bounds the processes that one call starts.
	mostGitQuestions = 16
	// mostGitPaths is how many paths Git is asked about, before it is asked about all.
	mostGitPaths = 100
	// mostIgnored bounds the ignored paths that one effect lists.
	mostIgnored = 100
)

// gitAnswers has what Git has said during one call.
type gitAnswers struct {
	questions int
	// whole has the changes of each worktree that was asked about as a whole.
	whole map[string][]gitstate.Change
}

func (w *walker) mayAskGit() bool {
	w.git.questions++
	return w.Machine.Git != nil && w.git.questions <= mostGitQuestions && w.ctx.Err() == nil
}

// changes returns the uncommitted work, and what Git ignores, by real paths. It may leave out what is not at some paths.
func (w *walker) changes(worktree string, paths []string) ([]gitstate.Change, bool) {
	if changes, asked := w.git.whole[worktree]; asked {
		return changes, true
	}
	// A repository that the call itself makes has nothing to lose yet.
	if w.before.Worktree(worktree) != worktree || !w.mayAskGit() {
		return nil, false
	}
	changes, err := w.Machine.Git.Changes(w.ctx, worktree, paths)
	if err != nil {
		return nil, false
	}
	changes = slices.Clone(changes)
	for i := range changes {
		changes[i].Path = path.Join(worktree, changes[i].Path)
	}
	if paths == nil {
		if w.git.whole == nil {
			w.git.whole = map[string][]gitstate.Change{}
		}
		w.git.whole[worktree] = changes
	}
	return changes, true
}

func (w *walker) isRef(worktree, name string) bool {
	return w.mayAskGit() && w.Machine.Git.IsRef(w.ctx, worktree, name)
}

// dropsCommits returns nil if Git does not say.
func (w *walker) dropsCommits(worktree, branch, movedTo string) *bool {
	if w.before.Worktree(worktree) != worktree || !w.mayAskGit() {
		return nil
	}
	drops, err := w.Machine.Git.DropsCommits(w.ctx, worktree, branch, movedTo)
	if err != nil {
		return nil
	}
	return &drops
}

// noteUnsaved asks Git once for each worktree in which something is destroyed.
func (w *walker) noteUnsaved() {
	var worktrees []string
	destroyed := map[string][]*effect{}
	for i := range w.effects {
		e := &w.effects[i]
		if !e.destroys || e.Unsaved != nil || !valueOr(e.Exists, false) {
			continue
		}
		e.repositories = w.repositoriesIn(e)
		if len(e.repositories) > 0 {
			e.Unsaved = new(true)
		}
		isInHistory := len(e.repositories) > 0 && !subpath.Within(e.repositories[0], e.Path)
		if worktree := w.before.Worktree(e.Path); worktree != "" && !isInHistory {
			if destroyed[worktree] == nil {
				worktrees = append(worktrees, worktree)
			}
			destroyed[worktree] = append(destroyed[worktree], e)
		}
	}
	for _, worktree := range worktrees {
		w.noteUnsavedIn(worktree, destroyed[worktree])
	}
}

func (w *walker) noteUnsavedIn(worktree string, destroyed []*effect) {
	var paths []string
	for i := 0; len(destroyed) <= mostGitPaths && i < len(destroyed); i++ {
		paths = append(paths, path.Join(".", strings.TrimPrefix(destroyed[i].Path, worktree)))
	}
	changes, known := w.changes(worktree, paths)
	if !known {
		return
	}
	// An untracked folder stands for all in it, and a changed file makes each folder above it unsaved.
	changed, holders := map[string]bool{}, map[string]bool{}
	var ignored []string
	for _, change := range changes {
		if isIgnored(change) {
			ignored = append(ignored, change.Path)
		}
		if !isWork(change) {
			continue
		}
		changed[change.Path] = true
		for name := change.Path; !holders[name]; name = path.Dir(name) {
			holders[name] = true
		}
	}
	for _, e := range destroyed {
		unsaved := holders[e.Path]
		for name := e.Path; name != "/" && !unsaved; name = path.Dir(name) {
			unsaved = changed[name]
		}
		if e.Unsaved == nil && (unsaved || !e.followsWrite) {
			e.Unsaved = &unsaved
		}
		w.noteIgnored(e, ignored)
		// To delete all that a checkout holds is to delete it.
		if unsaved && e.Do == programs.Delete && e.Pattern == worktree+"/*" && worktree != w.Workspace {
			e.Checkout = worktree
		}
	}
}

// noteIgnored takes what Git ignores, by real paths.
func (w *walker) noteIgnored(e *effect, ignored []string) {
	if slices.ContainsFunc(ignored, func(name string) bool { return subpath.Within(e.Path, name) }) {
		e.Ignored = []string{e.Path}
		return
	}
	for i := 0; e.Recursive && i < len(ignored) && len(e.Ignored) < mostIgnored; i++ {
		if subpath.Within(ignored[i], e.Path) && w.before.Stat(ignored[i]).Kind > disk.Missing {
			e.Ignored = append(e.Ignored, ignored[i])
		}
	}
}

// isWork is false for a file that is only deleted, which has no work in it.
func isWork(change gitstate.Change) bool {
	return change.Status != gitstate.Deleted && !isIgnored(change)
}

func isIgnored(change gitstate.Change) bool { return change.Status == gitstate.Ignored }
