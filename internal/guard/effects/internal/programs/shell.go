package programs

import (
	"github.com/patchbay-host/patchbay/internal/base/gitstate"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/disk"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/unknown"
)

// Shell is the line around one command. A program's row tells it what the
// program would do. Any string here may have [unknown] parts, and a path is as
// the program was given it.
type Shell interface {
	// Touch records an effect. For a read it returns the file's content.
	Touch(Access) string
	// Edit records a change to a file's text.
	Edit(Edit)
	// Opaque says that the command may do more than it has told.
	Opaque()

	// Input is the command's standard input.
	Input() string
	// PipedInput is the same, or "" if that is a file.
	PipedInput() string
	// HasInput reports whether the line gives it one.
	HasInput() bool
	// TakeInput keeps that from the commands that it runs.
	TakeInput()
	// FeedCommands says that the commands that it runs get its output.
	FeedCommands()
	// Print adds to its output. Without any, that is unknown.
	Print(text string)
	// OutputIsUsed reports whether its output goes to another command.
	OutputIsUsed() bool

	// Run runs another command, and RunScript a shell's script, with its $0 and arguments.
	Run(words []Word)
	RunScript(text string, args []string)
	// RunScriptFile is RunScript for the content of the file that args begins with.
	RunScriptFile(text string, args []string)
	// IsScript reports whether a text parses as one.
	IsScript(text string) bool
	// RunsCode says that a text is run as a program. RunsFile says so of a file,
	// and returns its content.
	RunsCode(text string)
	RunsFile(path string) string
	// Each calls do for each value, and at least once so that its commands are listed.
	Each(values []string, do func(value string))

	// ChangeFolder, Export and GoRemote hold for the rest of the command, and for what it runs.
	ChangeFolder(path string)
	Export(name, value string)
	GoRemote(name string)
	// Assign sets a variable of the shell itself.
	Assign(name, value string)
	// Variable is a variable's value, or "" if that is not known.
	Variable(name string) string

	// Locate returns a path as the [disk.View] takes it, unless it is remote or not known.
	Locate(path string, follow bool) (real string, ok bool)
	Disk() *disk.View
	// Changes returns the uncommitted work, by real paths, if Git says in time.
	Changes(worktree string) ([]gitstate.Change, bool)
	// Alter says that Changes may no longer hold at a path. A write says so by itself.
	// IsAltered reports whether a step has said that of a real path, or of something below it.
	Alter(how Alteration, path string)
	IsAltered(how Alteration, real string) bool
	// AddWorktree says that a folder becomes a worktree of the repository at history.
	// AddedWorktree returns such a one that holds a path, or "".
	AddWorktree(folder, history string)
	AddedWorktree(path string) (top, history string)
	// IsRef reports whether a name is a branch or a tag.
	IsRef(worktree, name string) bool
	// DropsCommits is as in [gitstate.DropsCommits], or nil if Git does not say.
	DropsCommits(worktree, branch, movedTo string) *bool
	// Expand reports whether the call may name so many more files one by one.
	Expand(files int) bool
	// Matched says which paths a pattern names.
	Matched(pattern string, paths []string)

	// Unknown returns the text of a new unknown part, and Unknowns has them all.
	Unknown(unknown.Part) string
	Unknowns() *unknown.Table
}

// What an [Access] does.
const (
	Read   = "read"
	Write  = "write"
	Delete = "delete"
)

// Alteration is how a step changes what is uncommitted.
type Alteration int

// The alterations. Only Written makes new work. Staged and Unstaged move it into or out of the
// index, and after Switched another commit is checked out.
const (
	Written Alteration = iota
	Staged
	Unstaged
	Switched
)

// Access is what a program does to one path.
type Access struct {
	Do, Path  string
	Recursive bool
	// Remote means that Path is on another machine.
	Remote bool
	// OnLink means that a link there is not followed. No delete follows one.
	OnLink bool
	// Unsaved is set where the program knows better than the disk what it destroys.
	Unsaved *bool
	// LosesStaged means that it may also destroy what only Git's index has, which no checkpoint holds.
	LosesStaged bool
	// MovedTo is where a delete puts it instead.
	MovedTo string

	// The rest is for a write. Replaces means that what was there is lost.
	Replaces bool
	// FromHistory means that Git has what is written, so that it is no new work.
	FromHistory bool
	// Text is what is written, if the line has that.
	Text *string
	// Becomes is what is there afterwards, unless that is a file or a copy of the path CopyOf.
	Becomes disk.Entry
	CopyOf  string
	// DropsCommits is for a write to a history that forces a branch.
	DropsCommits *bool
	// Cosmetic means that whoever reads the file after a write finds that it says the same.
	Cosmetic bool
}

// Edit is the catalogue's, with a path as the program was given it.
type Edit struct {
	Path, Change, MovedTo string
	Old, New              *string
}

// Word is one argument of a command.
type Word struct {
	Value string
	// Written is what stands for it in the command's argv. A word of the line
	// that becomes several arguments is with the first of them.
	Written []string
	// Dynamic marks a word that the line does not spell out.
	Dynamic bool
	// From has the commands that a substitution in it runs.
	From []int64
}

// Words returns arguments that are no words of the line.
func Words(values ...string) []Word {
	words := make([]Word, len(values))
	for i, value := range values {
		words[i] = Word{Value: value, Written: []string{value}, Dynamic: unknown.In(value)}
	}
	return words
}
