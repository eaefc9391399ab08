package policy

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
)

const gitName = ".git"

// repository is what trust is for: one clone, with all its worktrees.
type repository struct {
	// path is that of the Git folder which they share, or else of the workspace.
	path  string
	isGit bool
	// mark tells it from an earlier clone at the same path. It is "" until one is trusted.
	mark string
}

// identify believes nothing that a workspace says of itself, and runs no Git.
func identify(workspace string) repository {
	link := filepath.Join(workspace, gitName)
	info, err := os.Lstat(link)
	switch {
	case err != nil || info.Mode().Type() == os.ModeSymlink:
		return repository{path: workspace}
	case info.IsDir():
		return inGitFolder(link)
	}
	own := pointedTo(link, "gitdir: ")
	worktrees := filepath.Dir(own)
	// Anybody can point at a repository, so that must point back.
	if filepath.Base(worktrees) == "worktrees" && pointedTo(filepath.Join(own, "gitdir"), "") == link {
		return inGitFolder(filepath.Dir(worktrees))
	}
	return repository{path: workspace}
}

func inGitFolder(path string) repository {
	return repository{path: path, isGit: true, mark: lineIn(filepath.Join(path, pipeline.TrustMarkFile))}
}

// pointedTo returns the real path that one of Git's files names, or "".
func pointedTo(file, prefix string) string {
	target, found := strings.CutPrefix(lineIn(file), prefix)
	if !found || target == "" {
		return ""
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(file), target)
	}
	real, _ := filepath.EvalSymlinks(target)
	return real
}

// lineIn returns "" for anything but a regular file.
func lineIn(path string) string {
	const longestPath = 4096
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(file, longestPath))
	return strings.TrimSpace(string(content))
}

// marked leaves a Git folder that takes no file as it is, to be known by its path alone.
func (r repository) marked() repository {
	if !r.isGit || r.mark != "" {
		return r
	}
	path := filepath.Join(r.path, pipeline.TrustMarkFile)
	_ = os.RemoveAll(path) // an archive may have brought something of that name which is no mark
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return r
	}
	_, err = file.WriteString(rand.Text() + "\n")
	if errors.Join(err, file.Sync(), file.Close()) != nil {
		return r
	}
	return inGitFolder(r.path)
}

// folderOf returns what people call a repository, by its path: its main worktree.
func folderOf(path string) string { return strings.TrimSuffix(path, "/"+gitName) }
