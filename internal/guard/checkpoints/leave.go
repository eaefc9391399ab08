package checkpoints

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/patchbay-host/patchbay/internal/guard/checkpoints/internal/tree"
	"github.com/patchbay-host/patchbay/internal/guard/checkpoints/internal/vault"
)

// The steps that a plan drops for what becomes of other paths.

// leaveMoved is for a call that renamed what was not held, such as .git or an ignored folder.
// The old name cannot be restored, so the new one must stay.
func (p *Plan) leaveMoved(records []*vault.Record) {
	suspects := pathsOlderThanTheirCall(records)
	restored, made := map[string]bool{}, map[string]bool{}
	for _, step := range p.Steps {
		restored[step.To.Content] = true
		made[step.path] = step.From.Kind == Folder && step.To.Kind != Folder
	}
	outermostMade := func(path string) string {
		for made[filepath.Dir(path)] {
			path = filepath.Dir(path)
		}
		return path
	}
	moved := map[string]bool{}
	for _, step := range p.Steps {
		if step.From.Kind == File && suspects[step.path] && !restored[step.From.Content] {
			moved[outermostMade(step.path)] = true
		}
	}
	p.Steps = slices.DeleteFunc(p.Steps, func(step Step) bool {
		if moved[step.path] {
			p.Left = append(p.Left, Left{step.Path, mayBeMoved, true})
		}
		return moved[outermostMade(step.path)]
	})
}

// pathsOlderThanTheirCall are those that a call changed without writing them, as it lost something that was not held.
func pathsOlderThanTheirCall(records []*vault.Record) map[string]bool {
	const lag = 20 * time.Millisecond // of the coarse clock that stamps files
	paths := map[string]bool{}
	for _, r := range records {
		if r.IsUndo() || !slices.ContainsFunc(r.Changes, losesUnheld) {
			continue
		}
		for _, c := range r.Changes {
			if r.Began.Sub(modifiedAt(c.Path)) > lag {
				paths[c.Path] = true
			}
		}
	}
	return paths
}

func losesUnheld(c vault.Change) bool {
	return c.Before.Lack != "" && c.Before.Kind != Other && (c.Before.Kind != c.After.Kind || c.Before.Content != c.After.Content)
}

// leaveFullFolders drops each step that removes a folder which the other steps would not empty.
func (p *Plan) leaveFullFolders() {
	goes := map[string]bool{}
	var kept []Step
	for _, step := range slices.Backward(p.Steps) {
		if step.From.Kind == Folder && step.To.Kind != Folder {
			entries, err := os.ReadDir(step.path)
			stays := func(e os.DirEntry) bool { return !goes[filepath.Join(step.path, e.Name())] }
			if err != nil || slices.ContainsFunc(entries, stays) {
				p.Left = append(p.Left, Left{Path: step.Path, Why: notEmpty})
				continue
			}
		}
		goes[step.path] = step.To.Kind == Absent
		kept = append(kept, step)
	}
	slices.Reverse(kept)
	p.Steps = kept
}

// leaveHomeless drops each step that puts something below a file or a link.
func (p *Plan) leaveHomeless(now *tree.Tree) {
	becomes := map[string]tree.Kind{}
	p.Steps = slices.DeleteFunc(p.Steps, func(step Step) bool {
		for dir := filepath.Dir(step.path); dir != "/" && step.To.Kind != Absent; dir = filepath.Dir(dir) {
			kind, changes := becomes[dir]
			if !changes {
				kind = now.State(dir).Kind
			}
			if kind != Folder && kind != Absent {
				p.Left = append(p.Left, Left{Path: step.Path, Why: noFolder})
				return true
			}
		}
		becomes[step.path] = step.To.Kind
		return false
	})
}
