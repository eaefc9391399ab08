// Package effects works out what a tool call would do: which commands a shell
// line runs, which files are read, written and deleted, and what is written. It
// runs nothing of the call's, looks at the disk only within [Limits], and trusts
// nothing about its input.
//
// This package walks a line as Bash or zsh would. What each program does is in
// the table of package programs.
package effects

import (
	"context"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"

	"github.com/patchbay-host/patchbay/internal/base/gitstate"
	"github.com/patchbay-host/patchbay/internal/base/spare"
	"github.com/patchbay-host/patchbay/internal/catalogue/limits"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/disk"
)

// Call is what a tool is given. Most tools have one of these.
type Call struct {
	// Line is for a shell. It runs in Folder, or else in the setting's Cwd.
	Line, Folder string
	Files        []File
	// Patch is in the format of apply_patch.
	Patch string
}

// Setting is where a call is made. Its paths are absolute.
type Setting struct {
	Machine Machine
	Limits  Limits
	Cwd     string
	// Workspace is as [Machine.Workspace] returns it.
	Workspace string
	// Root is where the session began, or "".
	Root string
	// Variables are those of the environment that are known, HOME among them.
	// Their values may be shown to any guard.
	Variables map[string]string
	Temp      []string
	Protected []Protected
	// ProjectSettings are the hook settings that any folder may have, as FOLDER/FILE in lower case.
	ProjectSettings []string
	// PolicyFile is the same for a repository's policy. TrustMark is a name in its Git folder.
	PolicyFile, TrustMark string
}

// Limits bound the work on one call. The catalogue says what happens past each.
type Limits struct {
	LineBytes, Depth, Commands    int
	Effects, Matches, DiskEntries int
	EditBytes                     int
	// LiteralBytes is how far a line may pass LineBytes with literal text, such as
	// a here-document's, which costs the parser next to nothing.
	LiteralBytes int
	Disk         time.Duration
}

// LimitsOf returns the catalogue's.
func LimitsOf(limits *limits.Limits) Limits {
	return Limits{
		LineBytes: limits.ShellLineBytes, Depth: limits.ShellDepth, Commands: limits.ShellCommands, Effects: limits.Effects,
		Matches: limits.PatternMatches, DiskEntries: limits.DiskEntries, EditBytes: limits.EditBytes, Disk: limits.Disk,
		LiteralBytes: limits.GuardBytes,
	}
}

func (l Limits) longestLine() int { return l.LineBytes + l.LiteralBytes }

// Result has the catalogue's members of a Tool. Effects and Edits are never nil.
type Result struct {
	Commands []topics.ShellCommand
	Effects  []topics.Effect
	Edits    []topics.Edit
	Opaque   bool
}

// Machine is the disk and the repositories that calls act on. Nothing is known
// of one that lacks them.
type Machine struct {
	// Files is the root of the disk. To show links, it is an [fs.ReadLinkFS].
	Files fs.FS
	Git   Git
}

// Git answers about the worktree at a path.
type Git interface {
	// Changes may leave out those that are not at some paths, if any are given.
	// All paths are from the top of the worktree. What Git ignores is among them.
	Changes(ctx context.Context, worktree string, paths []string) ([]gitstate.Change, error)
	IsRef(ctx context.Context, worktree, name string) bool
	// Ignores reports whether a file, which need not exist, is neither tracked nor would be added.
	Ignores(ctx context.Context, worktree, path string) bool
	// HasUnpushed and DropsCommits are as in [gitstate].
	HasUnpushed(ctx context.Context, worktree string) (bool, error)
	DropsCommits(ctx context.Context, worktree, branch, movedTo string) (bool, error)
}

// ThisMachine is the real one.
func ThisMachine() Machine { return Machine{Files: os.DirFS("/"), Git: realGit{}} }

type realGit struct{}

func (realGit) Changes(ctx context.Context, worktree string, paths []string) ([]gitstate.Change, error) {
	status, err := gitstate.ReadWithIgnored(ctx, worktree, paths...)
	return status.Changes, err
}

func (realGit) IsRef(ctx context.Context, worktree, name string) bool {
	return gitstate.IsRef(ctx, worktree, name)
}

func (realGit) Ignores(ctx context.Context, worktree, path string) bool {
	return gitstate.Ignores(ctx, worktree, path)
}

func (realGit) HasUnpushed(ctx context.Context, worktree string) (bool, error) {
	return gitstate.HasUnpushed(ctx, worktree)
}

func (realGit) DropsCommits(ctx context.Context, worktree, branch, movedTo string) (bool, error) {
	return gitstate.DropsCommits(ctx, worktree, branch, movedTo)
}

// view is for a few paths, and lists no folder.
func (m Machine) view() *disk.View {
	const mostNames = 4096
	return disk.NewView(context.Background(), m.Files, mostNames)
}

// RealPath resolves the links in an absolute path, which need not exist.
func (m Machine) RealPath(name string) string { return m.Resolver()(name) }

// Resolver is [Machine.RealPath] for several paths at one moment. It looks only
// once at each folder that they share.
func (m Machine) Resolver() func(name string) string {
	view := m.view()
	return func(name string) string {
		real, _ := view.Resolve(name, true)
		return real
	}
}

// Repository is the folder that has a worktree's history.
func (m Machine) Repository(worktree string) string { return m.view().Repository(worktree) }

// Workspace is the top of the Git worktree that holds root, or else root, as a real path.
func (m Machine) Workspace(root string) string {
	view := m.view()
	real, _ := view.Resolve(root, true)
	if top := view.Worktree(real); top != "" {
		return top
	}
	return real
}

// WouldCommit reports whether git add of everything would take a file, which need not exist.
func (m Machine) WouldCommit(ctx context.Context, name string) bool {
	top := m.view().Worktree(path.Dir(name))
	inside := strings.TrimPrefix(name, strings.TrimSuffix(top, "/")+"/")
	return top != "" && m.Git != nil && !strings.HasPrefix(inside, ".git/") && !m.Git.Ignores(ctx, top, inside)
}

// Of returns what a call would do.
//
// A wrapper, such as sudo or sh -c, is listed before what it runs, and the body
// of a function where it is defined. Text that does not parse, and a line that
// passes a limit, give the commands before the fault and then an unreadable one.
func Of(ctx context.Context, call Call, setting Setting) Result {
	ctx, cancel := context.WithTimeout(ctx, setting.Limits.Disk)
	defer cancel()
	if setting.Machine.Files == nil && setting.Machine.Git == nil { // nothing can hang
		return workOut(ctx, call, setting)
	}
	done := make(chan Result, 1)
	go func() {
		spare.GrowStack()
		done <- workOut(ctx, call, setting)
	}()

	// A disk that hangs, as a network's may, cannot be interrupted.
	hung := time.NewTimer(3 * setting.Limits.Disk)
	defer hung.Stop()
	select {
	case result := <-done:
		return result
	case <-hung.C:
		withoutDisk := setting
		withoutDisk.Machine = Machine{}
		return workOut(ctx, call, withoutDisk)
	}
}

func workOut(ctx context.Context, call Call, setting Setting) (result Result) {
	w := newWalker(ctx, call, setting)
	defer func() {
		// A fault in the parser must not end the host.
		if recover() != nil {
			result = Result{Commands: append(w.commands, unreadable(call.Line)), Effects: []topics.Effect{}, Edits: []topics.Edit{}, Opaque: true}
		}
	}()
	return w.walk(call)
}
