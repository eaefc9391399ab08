package effects

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/disk"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/programs"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/unknown"
)

// The text that one line may have parsed, expanded and listed, in all, is this
// multiple of its length plus an allowance. That keeps the work linear, although
// eval, wrappers, braces, loops and pipes each repeat some of it.
const (
	budgetPerByte   = 12
	budgetAllowance = 2 << 20
	nodeCost        = 32 // for a statement or a word, besides its text
)

// walker works out one call.
type walker struct {
	Setting
	ctx      context.Context
	programs programs.Table
	// disk has what the call has done so far, and before has not.
	disk, before *disk.View
	unknowns     unknown.Table

	budget int
	// deadline stops a walk that is slow within its budget. No ordinary line does enough work to look at it.
	deadline  time.Time
	unclocked int  // the work since it was last looked at
	stopped   bool // a limit was passed
	opaque    bool
	// matches is how many more files may be named one by one.
	matches disk.Budget

	commands []topics.ShellCommand
	listed   map[string]int64 // the index of a command by its keys
	relisted int              // how many commands were listed in a second pass over their text
	effects  []effect
	edits    []topics.Edit
	patterns map[string][]string // the paths that each has matched

	git       gitAnswers
	altered   [programs.Switched + 1]altered
	worktrees map[string]string // the history of each that the line adds

	outputs   map[syntax.Node]string // of the substitutions
	joined    []string               // the variables that have had several possible values
	functions map[string]*function
	atEnd     []func() // what runs when the shell exits
}

func newWalker(ctx context.Context, call Call, setting Setting) *walker {
	setting.Cwd = path.Join("/", setting.Cwd)
	return &walker{
		Setting: setting, ctx: ctx, programs: programs.All(),
		disk:     disk.NewView(ctx, setting.Machine.Files, setting.Limits.DiskEntries),
		before:   disk.NewView(ctx, setting.Machine.Files, setting.Limits.DiskEntries),
		budget:   budgetAllowance + budgetPerByte*min(len(call.Line), setting.Limits.longestLine()),
		deadline: time.Now().Add(2 * setting.Limits.Disk),
		matches:  disk.NewBudget(setting.Limits.Matches),
		listed:   map[string]int64{}, patterns: map[string][]string{}, worktrees: map[string]string{},
		outputs: map[syntax.Node]string{}, functions: map[string]*function{},
	}
}

func (w *walker) walk(call Call) Result {
	start := w.Cwd
	if call.Folder != "" {
		start = w.toolPath(call.Folder)
	}
	s := scope{shell: &process{folders: folders{current: folder{path: start}}}}
	w.export(s, "PWD", start)
	w.opaque = unknown.In(call.Line) // such a character may be taken for an unknown part

	w.useFiles(call, s)
	w.show(w.script(call.Line, s).joined())
	for ; len(w.atEnd) > 0; w.atEnd = w.atEnd[1:] { // each may add more
		w.atEnd[0]()
	}
	if w.stopped {
		w.opaque = true
	}
	if w.stopped && call.Line != "" {
		w.commands = append(w.commands, unreadable(call.Line))
	}
	return w.result()
}

// scope is what a command inherits from the text around it.
type scope struct {
	source  string // the script that the syntax nodes point into
	depth   int
	dynamic bool
	shell   *process
	remote  string // where it runs, if not here
	// locals has what the variables were that the current function has made its own.
	locals *[]binding

	stdin    stream
	reads    []file
	writes   []file
	sinks    *[]sink // the >(…) of the current statement
	captured bool    // its output goes to another command

	// again means that its text has been walked before, as a loop's body has.
	again bool
	// muted means that it is listed, though it does not run here.
	muted bool
	// conditional means that it may be skipped.
	conditional bool
	// absent has the real paths of which a test has said that it runs only if they are missing.
	absent []string
	// choices counts the variables that it takes to have one of their possible values.
	choices int
}

// process is the state of one shell, which all that runs in it shares.
type process struct {
	// folders are as the line writes them. The real one is the variable PWD.
	folders   folders
	variables *binding
	// missedFrom is where it stays because a cd of the current statement must fail.
	missedFrom   string
	exitsOnError bool
	globsDots    bool
}

// subshell returns a scope whose changes to the shell do not outlive it.
func (s scope) subshell() scope {
	own := *s.shell
	s.shell = &own
	return s
}

// stream is what flows through a pipe.
type stream struct {
	from []int64  // the commands that it comes from
	text []string // its content, in pieces; nil for an input that the line does not give
	// isFile means that it is redirected from one.
	isFile bool
}

// merge returns a stream with the output of both.
func (s stream) merge(other stream) stream {
	if len(s.from)+len(s.text) == 0 {
		return stream{from: slices.Clip(other.from), text: slices.Clip(other.text)}
	}
	return stream{from: append(s.from, other.from...), text: append(s.text, other.text...)}
}

func (s stream) joined() string { return strings.Join(s.text, "") }

// spend reports whether the walk may go on after n more bytes of work.
func (w *walker) spend(n int) bool {
	const betweenLooksAtTheClock = 1 << 18
	w.budget -= n
	w.unclocked += n
	if w.unclocked > betweenLooksAtTheClock {
		w.unclocked, w.stopped = 0, w.stopped || time.Now().After(w.deadline)
	}
	if w.budget < 0 {
		w.stopped = true
	}
	return !w.stopped
}

// descend takes s one level deeper, and reports whether the walk may go on.
func (w *walker) descend(s *scope) bool {
	s.depth++
	if s.depth > w.Limits.Depth {
		w.stopped = true
	}
	return !w.stopped
}

func (w *walker) unknown(part unknown.Part) string {
	text, added := w.unknowns.Add(part)
	w.stopped = w.stopped || !added
	w.spend(nodeCost + len(part.Commands) + len(part.Reads))
	return text
}

// anything returns an unknown text that may hold any part of texts.
func (w *walker) anything(source string, texts ...string) string {
	part := w.unknowns.Origin(texts...)
	part.Source = source
	return w.unknown(part)
}

// someName returns an unknown text that is no path, such as a number.
func (w *walker) someName(source string) string {
	return w.unknown(unknown.Part{Source: source, Pattern: "*"})
}

func (w *walker) markOpaque(s scope) { w.opaque = w.opaque || !s.muted }
