package gitstate

import (
	"context"
	"strings"
)

// HasUnpushed reports whether the repository of dir has a stash, or a branch with a commit that no remote has.
func HasUnpushed(ctx context.Context, dir string) (bool, error) {
	return hasCommit(ctx, dir, "--branches", "refs/stash", "--not", "--remotes")
}

// DropsCommits reports whether a branch has a commit that is on no other branch, remote or tag, and
// not in the revision that the branch is moved to. One that is "" or names nothing keeps none.
func DropsCommits(ctx context.Context, dir, branch, movedTo string) (bool, error) {
	// With a colon, Git would read the index, and so start the repository's monitor.
	if strings.Contains(branch, ":") {
		return false, nil // no branch has such a name
	}
	revisions := []string{"refs/heads/" + branch}
	if movedTo != "" && !strings.Contains(movedTo, ":") {
		revisions = append(revisions, "^"+movedTo)
	}
	return hasCommit(ctx, dir, append(revisions, "--not", "--exclude="+branch, "--branches", "--remotes", "--tags")...)
}

func hasCommit(ctx context.Context, dir string, revisions ...string) (bool, error) {
	args := append([]string{"rev-list", "--max-count=1", "--ignore-missing"}, revisions...)
	printed, err := runGit(ctx, dir, nil, append(args, "--")...)
	return printed != "", err
}
