package scenario

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/patchbay-host/patchbay/internal/base/gitstate"
	"github.com/patchbay-host/patchbay/internal/guard/effects"
	"github.com/patchbay-host/patchbay/internal/services/project"
)

// The folders of a scenario, which are the same on every machine.
const (
	projectFolder = "/project"
	defaultHome   = "/home/user"
	tempFolder    = "/tmp"
)

// disk is all the files and repositories that a scenario has. A throwaway folder
// stands for /, and nothing leads out of it.
type disk struct {
	fs.ReadLinkFS
	root *os.Root
	home string

	mu           sync.Mutex
	repositories map[string]Git // by absolute path
}

// newDisk returns a disk with an empty project. Close it when done.
func newDisk(home string) (*disk, error) {
	dir, err := os.MkdirTemp("", "patchbay-scenario")
	if err != nil {
		return nil, err
	}
	real, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	root, err := os.OpenRoot(real)
	if err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	d := &disk{ReadLinkFS: root.FS().(fs.ReadLinkFS), root: root, home: home, repositories: map[string]Git{}}
	if err := d.add(Given{Folders: []string{projectFolder, home, tempFolder}}); err != nil {
		return nil, errors.Join(err, d.close())
	}
	return d, nil
}

func (d *disk) close() error { return errors.Join(d.root.Close(), os.RemoveAll(d.Dir())) }

func (d *disk) machine() *effects.Machine { return &effects.Machine{Files: d, Git: d} }

// absolute reads a path as a scenario writes it. A relative one is from folder.
func (d *disk) absolute(folder, name string) string {
	switch {
	case name == "~", strings.HasPrefix(name, "~/"):
		return path.Join(d.home, name[1:])
	case path.IsAbs(name):
		return path.Clean(name)
	}
	return path.Join(folder, name)
}

// inRoot is a scenario's path as d.root takes it.
func (d *disk) inRoot(name string) string { return path.Join(".", d.absolute(projectFolder, name)) }

func (d *disk) add(g Given) error {
	for _, name := range g.Folders {
		if err := d.makeFolder(name); err != nil {
			return fmt.Errorf(`"folders": %w`, err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(g.Files)) {
		if err := d.writeFile(name, g.Files[name]); err != nil {
			return fmt.Errorf(`"files": %w`, err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(g.Links)) {
		if err := d.link(name, g.Links[name]); err != nil {
			return fmt.Errorf(`"links": %w`, err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(g.Repositories)) {
		if err := d.setRepository(name, g.Repositories[name]); err != nil {
			return fmt.Errorf(`"repositories": %w`, err)
		}
	}
	if g.Git != nil {
		return d.setRepository(projectFolder, *g.Git)
	}
	return nil
}

func (d *disk) makeFolder(name string) error { return d.root.MkdirAll(d.inRoot(name), 0o700) }

func (d *disk) writeFile(name string, content *string) error {
	if content == nil {
		return d.root.Remove(d.inRoot(name))
	}
	if err := d.root.MkdirAll(path.Dir(d.inRoot(name)), 0o700); err != nil {
		return err
	}
	return d.root.WriteFile(d.inRoot(name), []byte(*content), 0o600)
}

// link stores a relative target that stays on this disk, wherever the scenario's points.
func (d *disk) link(name, target string) error {
	name = d.absolute(projectFolder, name)
	folder := d.machine().RealPath(path.Dir(name))
	relative, err := filepath.Rel(folder, d.absolute(folder, target))
	if err != nil {
		return err
	}
	if err := d.makeFolder(folder); err != nil {
		return err
	}
	at := d.inRoot(path.Join(folder, path.Base(name)))
	_ = d.root.Remove(at) // if something stays there, Symlink says so
	return d.root.Symlink(relative, at)
}

func (d *disk) setRepository(name string, state Git) error {
	top := d.machine().RealPath(d.absolute(projectFolder, name))
	d.mu.Lock()
	defer d.mu.Unlock()
	d.repositories[top] = state
	if d.exists(path.Join(top, ".git")) {
		return nil
	}
	return d.makeFolder(path.Join(top, ".git"))
}

func (d *disk) exists(name string) bool {
	_, err := d.root.Lstat(d.inRoot(name))
	return err == nil
}

// addChangedFiles makes each changed file that is not there, since a call can only destroy one that is.
func (d *disk) addChangedFiles() (err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for top, state := range d.repositories {
		for _, changed := range state.Changed {
			switch name := path.Join(top, changed.Path); {
			case changed.Status == gitstate.Deleted, d.exists(name):
			case strings.HasSuffix(changed.Path, "/"):
				err = errors.Join(err, d.makeFolder(name))
			default:
				err = errors.Join(err, d.writeFile(name, new("")))
			}
		}
	}
	return err
}

func (d *disk) repository(top string) (Git, bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	state, given := d.repositories[top]
	return state, given
}

// Changes is as in [effects.Git].
func (d *disk) Changes(_ context.Context, worktree string, _ []string) (changes []gitstate.Change, _ error) {
	state, given := d.repository(worktree)
	if !given {
		return nil, gitstate.ErrNoRepository
	}
	for _, changed := range state.Changed {
		changes = append(changes, gitstate.Change{Path: changed.Path, Status: changed.Status, Unstaged: !changed.Staged})
	}
	for _, name := range state.Ignored {
		changes = append(changes, gitstate.Change{Path: name, Status: gitstate.Ignored})
	}
	return changes, nil
}

// HasUnpushed is as in [effects.Git].
func (d *disk) HasUnpushed(_ context.Context, worktree string) (bool, error) {
	state, _ := d.repository(worktree)
	return state.Unpushed || len(state.Unmerged) > 0, nil
}

// DropsCommits is as in [effects.Git].
func (d *disk) DropsCommits(_ context.Context, worktree, branch, movedTo string) (bool, error) {
	state, _ := d.repository(worktree)
	stays := movedTo == branch || movedTo == "HEAD" && state.Branch == branch
	return !stays && slices.Contains(state.Unmerged, branch), nil
}

// IsRef is as in [effects.Git].
func (d *disk) IsRef(_ context.Context, worktree, name string) bool {
	state, _ := d.repository(worktree)
	return name != "" && name == state.Branch || slices.Contains(state.Branches, name)
}

// Ignores is as in [effects.Git].
func (d *disk) Ignores(_ context.Context, worktree, name string) bool {
	state, _ := d.repository(worktree)
	return slices.Contains(state.Ignored, name)
}

// Dir is as in [project.StandIn].
func (d *disk) Dir() string { return d.root.Name() }

// GitState is as in [project.StandIn].
func (d *disk) GitState(folder string) project.GitState {
	top := d.machine().Workspace(folder)
	state, given := d.repository(top)
	answer := project.GitState{Repository: given, Branch: state.Branch, Commit: state.Commit, Changed: []project.Change{}}
	prefix := strings.TrimPrefix(folder+"/", top+"/")
	for _, changed := range state.Changed {
		if name, inFolder := strings.CutPrefix(changed.Path, prefix); inFolder {
			answer.Changed = append(answer.Changed, project.Change{Path: name, Status: changed.Status})
		}
	}
	return answer
}
