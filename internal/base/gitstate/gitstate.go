// Package gitstate asks Git about a worktree. It changes nothing there, and runs
// nothing that the repository configures.
package gitstate

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// ErrNoRepository is for a folder that is in no worktree.
var ErrNoRepository = errors.New("it is in no repository")

// The statuses of a [Change].
const (
	Added      = "added"
	Modified   = "modified"
	Deleted    = "deleted"
	Untracked  = "untracked"
	Conflicted = "conflicted"
	// Ignored is only from [ReadWithIgnored].
	Ignored = "ignored"
)

// Change is a file that differs from the last commit, or a folder that is not tracked.
type Change struct {
	Path, Status string
	// Unstaged means that it also differs from the index.
	Unstaged bool
	// InIndexOnly means that the index has a third version, which is neither the commit's nor the file's.
	InIndexOnly bool
}

// Status is the state of a worktree.
type Status struct {
	// Commit is empty before the first.
	Commit string
	// Changes have their paths from the folder that was asked about. A folder's ends in a slash.
	Changes []Change
}

// Read returns the changes in dir, or only those at some paths in it.
func Read(ctx context.Context, dir string, paths ...string) (Status, error) {
	return read(ctx, dir, "--ignored=no", paths)
}

// ReadWithIgnored also lists what Git ignores. A folder that it ignores stands for all in it.
func ReadWithIgnored(ctx context.Context, dir string, paths ...string) (Status, error) {
	return read(ctx, dir, "--ignored=matching", paths)
}

func read(ctx context.Context, dir, ignoredOption string, paths []string) (Status, error) {
	r, err := findRepository(ctx, dir)
	if err != nil {
		return Status{}, err
	}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	printed, err := r.status(ctx, ignoredOption, paths)
	status := Status{Commit: r.commit}
	for line := range strings.SplitSeq(printed, "\x00") {
		const codeLength = len("XY ")
		if len(line) > codeLength {
			name := strings.TrimPrefix(line[codeLength:], r.prefix)
			change := Change{Path: name, Status: statusOf(line[:2]), Unstaged: line[1] != ' '}
			change.InIndexOnly = change.Unstaged && strings.ContainsAny(line[:1], "MARCT")
			status.Changes = append(status.Changes, change)
		}
	}
	return status, err
}

// statusOf reads the two letters of git status: the index's, and the file's own.
func statusOf(code string) string {
	switch {
	case code == "??":
		return Untracked
	case code == "!!":
		return Ignored
	case strings.Contains(code, "U"), code == "AA", code == "DD":
		return Conflicted
	case strings.Contains(code, "D"):
		return Deleted
	case strings.Contains(code, "A"):
		return Added
	}
	return Modified
}

// Ignores reports whether Git would leave a file in dir out of a commit. If it cannot tell, it would not.
func Ignores(ctx context.Context, dir, path string) bool {
	r, err := findRepository(ctx, dir)
	if err == nil {
		_, err = r.run(ctx, "check-ignore", "--quiet", "--", "./"+path)
	}
	return err == nil || errors.Is(err, ErrNoRepository)
}

// Branch is the one that is checked out in dir, or "".
func Branch(ctx context.Context, dir string) string {
	ref, _ := runGit(ctx, dir, nil, "symbolic-ref", "--quiet", "HEAD") // it fails if there is none
	return strings.TrimPrefix(strings.TrimSpace(ref), "refs/heads/")
}

// IsRef reports whether the repository of dir has a branch or a tag of that name.
func IsRef(ctx context.Context, dir, name string) bool {
	wanted := []string{"refs/heads/" + name, "refs/tags/" + name, "refs/remotes/" + name}
	printed, _ := runGit(ctx, dir, nil, append([]string{"for-each-ref", "--format=%(refname)"}, wanted...)...) // a failure lists none
	return slices.ContainsFunc(strings.Split(printed, "\n"), func(ref string) bool { return slices.Contains(wanted, ref) })
}
