package programs

import (
	"cmp"
	"path"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/gitstate"
	"github.com/patchbay-host/patchbay/internal/base/subpath"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/disk"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/unknown"
)

// The subcommands of Git that can discard uncommitted work.

// repository is a call of git, with the repository that it works on.
type repository struct {
	*Call
	// top and history are the worktree and its .git. If found, they are real
	// paths, and Git can be asked. Otherwise they are where they would be.
	top, history string
	found        bool
	// isNew means that the line itself adds the worktree, which so begins with no changes.
	isNew bool
}

func repositoryOf(c *Call) repository {
	r := repository{Call: c, top: ".", history: ".git"}
	if here, ok := c.Locate(".", true); ok && c.Disk().Stat(here).Kind == disk.Folder {
		if top := c.Disk().Worktree(here); top != "" {
			r.top, r.history, r.found = top, c.Disk().Repository(top), true
		}
	}
	// Of two worktrees that hold the folder, the inner one counts.
	if top, history := c.AddedWorktree("."); top != "" && (!r.found || !subpath.Within(r.top, top)) {
		r.top, r.history, r.found, r.isNew = top, history, false, true
	}
	if history := cmp.Or(c.Outer.Value("--git-dir"), c.Variable("GIT_DIR")); history != "" {
		r = repository{Call: c, top: ".", history: history}
	}
	if top := cmp.Or(c.Outer.Value("--work-tree"), c.Variable("GIT_WORK_TREE")); top != "" {
		r = repository{Call: c, top: top, history: r.history}
	}
	return r
}

func (r repository) writesHistory() {
	if !r.Has("--dry-run") {
		r.change(r.someBelow(r.history))
	}
}

// writesTree is for a subcommand that changes files, and refuses to lose any work.
func (r repository) writesTree() {
	r.writesHistory()
	r.Touch(Access{Do: Write, Path: r.someBelow(r.top), Unsaved: new(false), FromHistory: true})
}

// Which changes a subcommand destroys. A file that is only deleted has no work in it.
func isTracked(change gitstate.Change) bool {
	return change.Status != gitstate.Untracked && change.Status != gitstate.Deleted
}
func isUnstaged(change gitstate.Change) bool  { return isTracked(change) && change.Unstaged }
func isUntracked(change gitstate.Change) bool { return change.Status == gitstate.Untracked }

// isLostByMergeReset is false for a file with unstaged changes, which Git keeps or else refuses to reset.
func isLostByMergeReset(change gitstate.Change) bool {
	return isTracked(change) && (!change.Unstaged || change.Status == gitstate.Conflicted)
}

// overwrite names what the pathspecs do, and then each file whose changes are lost.
func (r repository) overwrite(pathspecs []string, counts func(gitstate.Change) bool) {
	r.overwriteFrom("", pathspecs, counts)
}

// overwriteFrom takes the files from a commit, or from the index if that is "".
func (r repository) overwriteFrom(commit string, pathspecs []string, counts func(gitstate.Change) bool) {
	r.writesHistory()
	replacesIndex := counts(gitstate.Change{Status: gitstate.Modified}) // a change that is only staged
	for _, s := range r.withChanges(r.selected(pathspecs, r.top), counts) {
		if commit != "" {
			r.riskUntracked(&s, commit)
		}
		losesStaged := replacesIndex && s.mayHaveOnlyStaged()
		r.Touch(Access{Do: Write, Path: s.path, Recursive: true, OnLink: true, Unsaved: s.unsaved(), LosesStaged: losesStaged, FromHistory: true})
		r.touchChanges(Write, s)
	}
}

// riskUntracked is for a commit's files, which also replace those that are not tracked here.
// One that is named is taken to be in the commit. Of the others, that is not known.
func (r repository) riskUntracked(s *selection, commit string) {
	for _, change := range s.spared {
		switch {
		case !isUntracked(change), r.Disk().Stat(change.Path).Kind == disk.Missing:
		case change.Path == s.real:
			s.changes = append(s.changes, change)
		case !isHead(commit):
			s.known = false
		}
	}
}

func isHead(commit string) bool { return commit == "HEAD" || commit == "@" }

func (r repository) touchChanges(do string, s selection) {
	if !r.Expand(len(s.changes)) {
		return
	}
	for _, change := range s.changes {
		r.Touch(Access{Do: do, Path: change.Path, Recursive: true, OnLink: true, Unsaved: new(true), FromHistory: true})
	}
}

func (r repository) discardAll() { r.overwrite([]string{r.top}, isTracked) }

func (r repository) reset() {
	switch {
	case r.Has("--hard"):
		r.discardAll()
	case r.Has("--merge"):
		r.overwrite([]string{r.top}, isLostByMergeReset)
		r.alter(Unstaged, nil)
	case r.Has("--keep"):
		r.writesTree()
		r.alter(Unstaged, nil)
	default:
		r.writesHistory()
		r.resetIndex()
	}
}

// resetIndex is for a reset that leaves the files as they are.
func (r repository) resetIndex() {
	first := r.operand(0)
	namesCommit := len(r.Operands) > len(r.AfterDashes) && r.stat(first, false).Kind <= disk.Missing
	switch {
	case !namesCommit:
		r.alter(Unstaged, r.Operands)
	case len(r.Operands) > 1, isHead(first):
		r.alter(Unstaged, r.Operands[1:])
	default: // what the later commits had is now only in the files
		r.alter(Written, nil)
	}
}

func (r repository) add() {
	r.writesHistory()
	r.alter(Staged, r.Operands)
	if r.Has("--intent-to-add") {
		r.alter(Unstaged, r.Operands)
	}
}

// rewritesIndex is for the low-level subcommands, after which any file may differ from the index.
func (r repository) rewritesIndex() {
	r.writesHistory()
	r.alter(Staged, nil)
	r.alter(Unstaged, nil)
}

func (r repository) switchBranch() {
	r.forceBranchOf("-B", r.operand(0))
	r.forceBranchOf("--force-create", r.operand(0))
	r.alter(Switched, nil)
	if r.Has("--force") {
		r.discardAll()
		return
	}
	r.writesTree()
}

func (r repository) checkout() {
	commits, pathspecs := r.Operands[:len(r.Operands)-len(r.AfterDashes)], r.AfterDashes
	if r.AfterDashes == nil && len(commits) > 0 && !r.Has("-b", "-B", "--orphan") {
		commits, pathspecs = commits[:1], commits[1:]
		if r.namesFile(commits[0]) {
			commits, pathspecs = nil, r.Operands
		}
	}
	switch {
	case len(pathspecs) == 0 && !r.Has("--pathspec-from-file"):
		r.switchBranch()
	case len(commits) == 0:
		r.overwrite(pathspecs, isUnstaged)
	default:
		r.overwriteFrom(commits[0], pathspecs, isTracked)
	}
}

// namesFile tells a pathspec from a branch, which Git prefers if both have the name.
func (r repository) namesFile(word string) bool {
	if word == "." || strings.HasPrefix(word, ":") || strings.HasPrefix(word, "./") || strings.HasPrefix(word, "../") || strings.Contains(word, "*") {
		return true
	}
	if r.stat(word, false).Kind > disk.Missing {
		return !r.found || !r.IsRef(r.top, unknown.WithoutDoubt(word))
	}
	return r.namesFileByItsLook(word)
}

// namesFileByItsLook guesses, where there is no folder to look into. These endings are unlikely in a branch.
func (r repository) namesFileByItsLook(word string) bool {
	extension := strings.ToLower(strings.TrimPrefix(path.Ext(word), "."))
	isWord := extension != "" && extension != "x" && strings.Trim(extension, "abcdefghijklmnopqrstuvwxyz") == ""
	return r.kind(".") != disk.Folder && !strings.Contains(word, "..") && (isWord || strings.HasSuffix(word, "/"))
}

func (r repository) restore() {
	switch {
	case r.Has("--staged") && !r.Has("--worktree"):
		r.writesHistory()
		r.alter(Unstaged, r.Operands)
	case r.Has("--staged"):
		r.overwriteFrom(r.Value("--source"), r.Operands, isTracked)
	default:
		r.overwriteFrom(r.Value("--source"), r.Operands, isUnstaged)
	}
}

func (r repository) checkoutIndex() {
	switch {
	case r.Has("--prefix"):
		r.change(r.Value("--prefix") + r.Unknown(unknown.Part{Pattern: "**"}))
	case !r.Has("--force"):
		r.writesTree()
	case r.Has("--all"):
		r.overwrite([]string{"."}, isUnstaged)
	default:
		r.overwrite(r.Operands, isUnstaged)
	}
}

func (r repository) readTree() {
	switch {
	case !r.Has("-u"):
		r.rewritesIndex()
	case r.Has("--reset"):
		r.discardAll()
	default:
		r.writesTree()
	}
}

// clean needs no --force where clean.requireForce is off.
func (r repository) clean() {
	if r.Has("--dry-run") {
		return
	}
	for _, s := range r.withChanges(r.selected(r.operandsOr("."), "."), isUntracked) {
		if r.Has("-X") { // only what is ignored
			s.changes = nil
		}
		name := s.path
		if r.stat(name, false).Kind != disk.File {
			name = r.someBelow(name)
		}
		r.Touch(Access{Do: Delete, Path: name, Recursive: true, Unsaved: s.unsaved()})
		r.touchChanges(Delete, s)
	}
}

// remove refuses a file that has changes, unless it is forced.
func (r repository) remove() {
	r.writesHistory()
	if r.Has("--dry-run") {
		return
	}
	if r.Has("--cached") { // the files stay, and are no longer tracked
		r.alter(Written, r.Operands)
		return
	}
	for _, s := range r.withChanges(r.selected(r.Operands, "."), isTracked) {
		name, kind := s.path, r.stat(s.path, false).Kind
		unsaved := new(false)
		if r.Has("--force") && kind != disk.Missing {
			unsaved = s.unsaved()
		}
		if kind == disk.Folder { // what is not tracked stays
			name = r.someBelow(name)
		}
		r.Touch(Access{Do: Delete, Path: name, Recursive: r.Has("-r"), Unsaved: unsaved, LosesStaged: r.Has("--force") && s.mayHaveOnlyStaged()})
	}
}

func (r repository) move() {
	r.writesHistory()
	if !r.Has("--dry-run") {
		mv(r.Call)
	}
}
