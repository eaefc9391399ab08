package gitstate

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/patchbay-host/patchbay/internal/base/disk"
	"github.com/patchbay-host/patchbay/internal/base/procgroup"
	"github.com/patchbay-host/patchbay/internal/base/text"
)

// A repository can make git status run programs: a file system monitor, filters,
// hooks, a fetch of missing objects, and all those again in each submodule. So
// status never sees the repository's own folder. It gets an empty one, with the
// real index and objects, and only the settings in keptSettings.

// keptSettings change what counts as changed, and run nothing.
const keptSettings = `^core\.(excludesfile|filemode|ignorecase|autocrlf|eol|symlinks|precomposeunicode)$`

// repository is what Git tells without looking at a file of the worktree.
type repository struct {
	dir                    string // the folder that is asked about
	top, gitDir, commonDir string
	objectFormat           string
	prefix                 string // from top to dir
	commit                 string
	settings               []string // as options of git
}

func findRepository(ctx context.Context, dir string) (*repository, error) {
	// They run at once, since a tool call waits for them. These two fail when there is nothing to tell.
	var commit, settings string
	var others sync.WaitGroup
	others.Go(func() { commit, _ = runGit(ctx, dir, nil, "rev-parse", "--quiet", "--verify", "HEAD") })
	others.Go(func() { settings, _ = runGit(ctx, dir, nil, "config", "--null", "--get-regexp", keptSettings) })
	printed, err := runGit(ctx, dir, nil, "rev-parse", "--path-format=absolute",
		"--is-inside-work-tree", "--show-toplevel", "--git-dir", "--git-common-dir", "--show-object-format", "--show-prefix")
	others.Wait()
	if err != nil && strings.Contains(err.Error(), "not a git repository") || strings.HasPrefix(printed, "false") {
		return nil, ErrNoRepository
	}
	if err != nil {
		return nil, err
	}
	facts := strings.Split(strings.TrimSuffix(printed, "\n"), "\n")
	if len(facts) != 6 {
		return nil, errors.New("it needs Git 2.32 or later, and a path with no line break")
	}
	r := &repository{dir: dir, top: facts[1], gitDir: facts[2], commonDir: facts[3], objectFormat: facts[4], prefix: facts[5]}

	r.commit = strings.TrimSpace(commit)
	for setting := range strings.SplitSeq(settings, "\x00") {
		if setting != "" {
			r.settings = append(r.settings, "-c", strings.Replace(setting, "\n", "=", 1))
		}
	}
	return r, ctx.Err()
}

// status returns what git status prints for some paths, with -z.
func (r *repository) status(ctx context.Context, ignoredOption string, paths []string) (string, error) {
	status := []string{"--literal-pathspecs", "status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=all", ignoredOption, "--"}
	return r.run(ctx, append(status, paths...)...)
}

// run has a command of Git see the worktree and the index, and not the repository's folder.
func (r *repository) run(ctx context.Context, args ...string) (string, error) {
	standIn, err := os.MkdirTemp(disk.TempDir(), "patchbay-git")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(standIn)
	if err := r.writeMinimalGitDir(standIn); err != nil {
		return "", err
	}
	environment := []string{
		"GIT_DIR=" + standIn, "GIT_WORK_TREE=" + r.top,
		"GIT_INDEX_FILE=" + filepath.Join(r.gitDir, "index"), "GIT_OBJECT_DIRECTORY=" + filepath.Join(r.commonDir, "objects"),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, // whose filters the worktree's attributes could name
		"GIT_OPTIONAL_LOCKS=0", // so that the index is not written
	}
	return runGit(ctx, r.dir, environment, slices.Concat(r.settings, args)...)
}

// writeMinimalGitDir makes dir the least that Git takes for a repository at r's commit.
func (r *repository) writeMinimalGitDir(dir string) error {
	config := "[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = " + r.objectFormat + "\n"
	err := errors.Join(
		os.WriteFile(filepath.Join(dir, "config"), []byte(config), 0o600),
		os.WriteFile(filepath.Join(dir, "HEAD"), []byte(cmp.Or(r.commit, "ref: refs/heads/unborn")+"\n"), 0o600),
		os.Mkdir(filepath.Join(dir, "refs"), 0o700),
		os.Symlink(filepath.Join(r.commonDir, "info"), filepath.Join(dir, "info"))) // for what it excludes
	entries, _ := os.ReadDir(r.gitDir) // if it cannot be read, status says so
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), "sharedindex.") { // the rest of a split index
			err = errors.Join(err, os.Symlink(filepath.Join(r.gitDir, e.Name()), filepath.Join(dir, e.Name())))
		}
	}
	return err
}

func runGit(ctx context.Context, dir string, environment []string, args ...string) (string, error) {
	var printed, complaint strings.Builder
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &printed, &complaint
	inherited := slices.DeleteFunc(cmd.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "GIT_") })
	// With no protocol allowed, a partial clone cannot fetch what it lacks.
	cmd.Env = slices.Concat(inherited, []string{"LC_ALL=C", "GIT_ALLOW_PROTOCOL="}, environment)
	err := procgroup.Run(ctx, cmd, 0)
	if _, exited := errors.AsType[*exec.ExitError](err); exited && complaint.Len() > 0 {
		err = errors.New(text.Line(complaint.String()))
	}
	return printed.String(), err
}
