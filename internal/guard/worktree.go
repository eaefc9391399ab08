package guard

import (
	"context"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/gitstate"
)

// A look at a worktree, from which a later one tells what has changed.

// fileStamp differs once a file has been written. It is zero for one that is not there.
type fileStamp struct {
	size, modified int64
	exists         bool
}

func (s *Service) stampOf(path string) fileStamp {
	info, err := s.stat(path)
	switch {
	case err != nil:
		return fileStamp{}
	case info.IsDir(): // whose time changes with any file in it
		return fileStamp{exists: true}
	}
	return fileStamp{info.Size(), info.ModTime().UnixNano(), true}
}

type worktreeLook struct {
	// files are those that differ from the last commit. It is nil if Git did not say, or they are too many.
	files map[string]fileStamp
	// head changes with that commit.
	head fileStamp
}

func (s *Service) lookAt(ctx context.Context, workspace string) *worktreeLook {
	limits, git := s.registry.Limits, s.config.Machine.Git
	if _, err := s.stat(filepath.Join(workspace, ".git")); err != nil || git == nil {
		return &worktreeLook{}
	}
	ctx, cancel := context.WithTimeout(ctx, limits.TurnLook)
	defer cancel()
	listed, err := git.Changes(ctx, workspace, nil)
	if err != nil {
		return &worktreeLook{}
	}
	ignored := map[string]bool{}
	for _, change := range listed {
		ignored[filepath.Join(workspace, change.Path)] = change.Status == gitstate.Ignored
	}
	files := map[string]fileStamp{}
	for _, change := range listed {
		// Git names only the top of a folder that it does not track.
		_ = fs.WalkDir(s.config.Machine.Files, filepath.Join(workspace, change.Path)[1:], func(name string, entry fs.DirEntry, _ error) error {
			path, isFolder := "/"+name, entry != nil && entry.IsDir() // a deleted file has no entry
			switch isLeftOut := ignored[path] || filepath.Base(path) == ".git"; {
			case len(files) > limits.TurnPaths, ctx.Err() != nil:
				return fs.SkipAll
			case isLeftOut && isFolder:
				return fs.SkipDir
			case !isLeftOut && !isFolder:
				files[path] = s.stampOf(path)
			}
			return nil
		})
	}
	if len(files) > limits.TurnPaths || ctx.Err() != nil {
		return &worktreeLook{}
	}
	return &worktreeLook{files, s.stampOf(filepath.Join(s.gitFolder(workspace), "logs/HEAD"))}
}

// gitFolder follows the file that a linked worktree has in its place.
func (s *Service) gitFolder(workspace string) string {
	own := filepath.Join(workspace, ".git")
	linked, isLinked := strings.CutPrefix(strings.TrimSpace(s.textOf(own)), "gitdir: ")
	switch {
	case !isLinked:
		return own
	case filepath.IsAbs(linked):
		return linked
	}
	return filepath.Join(workspace, linked)
}

// changedSince is not complete without both looks, or after a commit, which hides what it took in.
func (s *Service) changedSince(ctx context.Context, workspace string, before *worktreeLook) (paths []string, isComplete bool) {
	if before == nil || before.files == nil {
		return nil, false
	}
	now := s.lookAt(ctx, workspace)
	for path, stamp := range before.files {
		if s.stampOf(path) != stamp {
			paths = append(paths, path)
		}
	}
	for path := range now.files {
		if _, wasListed := before.files[path]; !wasListed {
			paths = append(paths, path)
		}
	}
	return paths, now.files != nil && now.head == before.head
}
