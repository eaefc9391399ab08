package scenario

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/patchbay-host/patchbay/internal/assistants"
	"github.com/patchbay-host/patchbay/internal/author/rehearsal"
	"github.com/patchbay-host/patchbay/internal/base/gitstate"
	"github.com/patchbay-host/patchbay/internal/guard/effects"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// GiveThisMachine has s state what its calls' effects depend on, as that is now on
// this machine: where things are, the names of files, links and the state of Git, but no file's text.
func (s *Scenario) GiveThisMachine(ctx context.Context, c *manifests.Catalogue) error {
	seen := &survey{real: effects.ThisMachine(), kinds: map[string]fs.FileMode{}, repositories: map[string]Git{}}
	r, err := rehearsal.Open(ctx, station.Config{Catalogue: c, Machine: &effects.Machine{Files: seen, Git: seen}, TakesRoots: true}, "")
	if err != nil {
		return err
	}
	defer r.Close()
	for _, step := range s.Steps {
		given := step.Session
		session := client.AssistantSession{ID: given.ID, Assistant: given.Assistant, Cwd: given.Cwd, Root: given.Root}
		if _, err := r.CheckToolCall(ctx, session, *step.Tool); err != nil {
			return err
		}
		// What a pattern or a search has found was listed, and not looked up.
		for _, effect := range r.TakeCall().Tool.Effects {
			if effect.Exists != nil && *effect.Exists {
				seen.lookUp(effect.Path)
				seen.lookUp(effect.Via)
			}
		}
	}
	s.Given, s.Variables = seen.given(), assistants.PlaceVariables(os.Getenv)
	s.Variables[hostHomeVariable], err = client.Home()
	return err
}

// survey is the real machine, and remembers what was found on it.
type survey struct {
	real effects.Machine

	mu           sync.Mutex
	kinds        map[string]fs.FileMode // by absolute path
	repositories map[string]Git
}

func (s *survey) lookUp(absolute string) {
	if path.IsAbs(absolute) {
		folder := s.real.RealPath(path.Dir(absolute))
		_, _ = s.Lstat(path.Join(".", folder, path.Base(absolute))) // what has gone is left out
	}
}

// Open notes a repository in a folder that is listed, since deleting that folder would destroy it.
func (s *survey) Open(name string) (fs.File, error) {
	s.lookUp(path.Join("/", name, ".git"))
	return s.real.Files.Open(name)
}

// Lstat is as in [fs.ReadLinkFS].
func (s *survey) Lstat(name string) (fs.FileInfo, error) {
	info, err := fs.Lstat(s.real.Files, name)
	if err == nil && name != "." {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.kinds["/"+name] = info.Mode().Type()
	}
	return info, err
}

// ReadLink is as in [fs.ReadLinkFS].
func (s *survey) ReadLink(name string) (string, error) {
	s.lookUp("/" + name)
	return fs.ReadLink(s.real.Files, name)
}

// Changes is as in [effects.Git].
func (s *survey) Changes(ctx context.Context, worktree string, paths []string) ([]gitstate.Change, error) {
	changes, err := s.real.Git.Changes(ctx, worktree, paths)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	state := s.repositories[worktree]
	for _, change := range changes {
		switch changed := (ChangedFile{change.Path, change.Status, !change.Unstaged}); {
		case slices.Contains(state.Changed, changed), slices.Contains(state.Ignored, change.Path):
		case change.Status == gitstate.Ignored:
			state.Ignored = append(state.Ignored, change.Path)
		default:
			state.Changed = append(state.Changed, changed)
		}
	}
	s.repositories[worktree] = state
	return changes, nil
}

// IsRef is as in [effects.Git].
func (s *survey) IsRef(ctx context.Context, worktree, name string) bool {
	isRef := s.real.Git.IsRef(ctx, worktree, name)
	s.mu.Lock()
	defer s.mu.Unlock()
	if state := s.repositories[worktree]; isRef && !slices.Contains(state.Branches, name) {
		state.Branches = append(state.Branches, name)
		s.repositories[worktree] = state
	}
	return isRef
}

// HasUnpushed is as in [effects.Git].
func (s *survey) HasUnpushed(ctx context.Context, worktree string) (bool, error) {
	unpushed, err := s.real.Git.HasUnpushed(ctx, worktree)
	s.mu.Lock()
	defer s.mu.Unlock()
	state := s.repositories[worktree]
	state.Unpushed = unpushed
	s.repositories[worktree] = state
	return unpushed, err
}

// DropsCommits is as in [effects.Git].
func (s *survey) DropsCommits(ctx context.Context, worktree, branch, movedTo string) (bool, error) {
	drops, err := s.real.Git.DropsCommits(ctx, worktree, branch, movedTo)
	s.mu.Lock()
	defer s.mu.Unlock()
	if state := s.repositories[worktree]; drops && !slices.Contains(state.Unmerged, branch) {
		state.Unmerged = append(state.Unmerged, branch)
		s.repositories[worktree] = state
	}
	return drops, err
}

// Ignores is as in [effects.Git]. No effect depends on it.
func (s *survey) Ignores(ctx context.Context, worktree, name string) bool {
	return s.real.Git.Ignores(ctx, worktree, name)
}

// given leaves out each folder that something in it implies.
func (s *survey) given() Given {
	s.mu.Lock()
	defer s.mu.Unlock()
	implied := map[string]bool{}
	for name := range s.kinds {
		implied[path.Dir(name)] = true
	}
	var g Given
	files, links := map[string]*string{}, map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(s.kinds)) {
		target, notLink := fs.ReadLink(s.real.Files, strings.TrimPrefix(name, "/"))
		switch {
		case notLink == nil:
			links[name] = target
		case implied[name]:
		case s.kinds[name].IsDir():
			g.Folders = append(g.Folders, name)
		default:
			files[name] = new(s.gitPointer(name))
		}
	}
	g.Files, g.Links, g.Repositories = files, links, s.repositories
	return g
}

// gitPointer returns the line by which a linked worktree or a submodule names its history, or "" for any other file.
func (s *survey) gitPointer(name string) string {
	const longest = 4096
	if path.Base(name) != ".git" {
		return ""
	}
	name = strings.TrimPrefix(name, "/")
	info, err := fs.Lstat(s.real.Files, name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > longest {
		return ""
	}
	content, _ := fs.ReadFile(s.real.Files, name) // what cannot be read points nowhere
	line, _, _ := strings.Cut(string(content), "\n")
	if !strings.HasPrefix(line, "gitdir: ") {
		return ""
	}
	return line
}
