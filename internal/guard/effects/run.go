package effects

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/patchbay-host/patchbay/internal/base/gitstate"
	"github.com/patchbay-host/patchbay/internal/base/subpath"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/disk"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/programs"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/unknown"
)

// run lists a command, and does what it would do.
func (w *walker) run(words []programs.Word, s scope) stream {
	if len(words) == 0 {
		return stream{}
	}
	parsed := w.programs.Parse(words)
	index, out := w.list(words, parsed, s)
	if w.stopped {
		return out
	}
	c := &running{walker: w, scope: s, parent: s, words: words, index: index, from: out.from, out: out}
	function := w.functions[words[0].Value]
	if function != nil {
		c.take(w.callFunction(function, words[1:], s))
	}
	// The function may not be defined where it is called, so its namesake counts too.
	switch {
	case c.runBuiltin(parsed.Name, words[1:]):
	case parsed.Known:
		if !parsed.SameShell() {
			c.scope = s.subshell()
		}
		c.noteScript(words[0].Value)
		parsed.Do(c)
	case function == nil:
		c.runUnknown(words, parsed.Name)
	}
	if c.out.text == nil {
		c.Print(c.Unknown(unknown.Part{Source: "$(" + parsed.Name + ")", Pattern: "*", Anything: true}))
	}
	return c.out
}

// running is one command, and the [programs.Shell] of its program.
type running struct {
	*walker
	scope  scope
	parent scope // that of the shell which runs it
	words  []programs.Word
	index  int64
	from   []int64 // it, and the commands that feed it
	out    stream
}

// take adds the output of a command that this one runs.
func (c *running) take(out stream) { c.out = c.out.merge(out) }

// noteScript is for a word that names a file, and perhaps not the program of that name in the table.
func (c *running) noteScript(word string) {
	folder := path.Dir(word)
	isInstalled := path.IsAbs(folder) && strings.HasSuffix(folder, "bin") && !subpath.Within(folder, c.Workspace) || unknown.Begins(folder)
	if strings.Contains(word, "/") && !isInstalled {
		c.RunsFile(word)
	}
}

func (c *running) runUnknown(words []programs.Word, name string) {
	c.Opaque()
	first, args := words[0].Value, valuesOf(words[1:])
	if name == "" {
		c.RunsCode(first)
		c.runIfShell(args)
	} else if strings.Contains(first, "/") {
		script := c.RunsFile(first)
		firstLine, _, _ := strings.Cut(script, "\n")
		if !unknown.Begins(script) && (!strings.HasPrefix(script, "#!") || strings.HasSuffix(firstLine, "sh")) {
			c.RunScriptFile(script, append([]string{first}, args...))
		}
	}
	// It may print whatever it is given. What reads a file by itself seldom does.
	part := c.unknowns.Origin(append(args, c.PipedInput())...)
	part.Source = "$(" + name + ")"
	c.Print(c.Unknown(part))
}

// runIfShell is for "$PROGRAM" -c TEXT. The program is taken for a shell if the text is a script.
func (c *running) runIfShell(args []string) {
	if len(args) > 1 && strings.HasPrefix(args[0], "-") && strings.HasSuffix(args[0], "c") && c.IsScript(args[1]) {
		c.RunScript(args[1], args[2:])
	}
}

func (c *running) IsScript(text string) bool {
	if !c.spend(len(text)) {
		return false
	}
	_, err := parseAs(syntax.LangBash, text, c.Limits)
	return err == nil
}

func valuesOf(words []programs.Word) []string {
	values := make([]string, len(words))
	for i, word := range words {
		values[i] = word.Value
	}
	return values
}

func (c *running) Touch(access programs.Access) string {
	at, content := c.touch(access, c.scope)
	c.attribute(at, c.index)
	return content
}

func (c *running) Edit(edit programs.Edit) { c.edit(edit, c.scope) }

func (c *running) Opaque() { c.markOpaque(c.scope) }

func (c *running) Input() string { return c.input(c.scope) }

func (w *walker) input(s scope) string {
	if s.stdin.text == nil {
		return w.anything("$(cat)")
	}
	text := s.stdin.joined()
	w.spend(len(text))
	return text
}

func (c *running) PipedInput() string {
	if c.scope.stdin.isFile || !c.HasInput() {
		return ""
	}
	return c.Input()
}

func (c *running) HasInput() bool { return c.scope.stdin.text != nil }

func (c *running) TakeInput() { c.scope.stdin.text = nil }

func (c *running) FeedCommands() { c.scope.stdin = stream{from: slices.Clone(c.from)} }

func (c *running) Print(text string) {
	if c.spend(len(text)) {
		c.out.text = append(c.out.text, text)
	}
}

func (c *running) OutputIsUsed() bool { return c.scope.captured }

func (c *running) Run(words []programs.Word) {
	if s := c.scope; len(words) > 0 && c.descend(&s) {
		c.take(c.run(words, s))
	}
}

func (c *running) RunScript(text string, args []string) {
	s := c.scope.subshell()
	c.startShell(s, args)
	c.runInShell(text, s)
}

func (c *running) RunScriptFile(text string, args []string) {
	s := c.scope.subshell()
	c.startShell(s, args)
	c.assign(s, sourceFiles, args[0])
	c.runInShell(text, s)
}

// runInShell runs a script in the shell of s, as eval does.
func (c *running) runInShell(text string, s scope) {
	// A script that the line does not spell out is dynamic, also where its text has been worked out.
	s.dynamic = s.dynamic || slices.ContainsFunc(c.words, func(word programs.Word) bool { return word.Dynamic && strings.Contains(text, word.Value) })
	if c.descend(&s) {
		c.take(c.script(text, s))
	}
}

func (c *running) RunsCode(text string) {
	c.Opaque()
	command := &c.commands[c.index]
	feeders := slices.DeleteFunc(slices.Concat(command.CodeFrom, c.unknowns.Origin(text).Commands), func(i int64) bool { return i >= c.index })
	slices.Sort(feeders)
	command.CodeFrom = slices.Compact(feeders)
}

func (c *running) RunsFile(name string) string {
	c.Opaque()
	content := c.Touch(programs.Access{Do: programs.Read, Path: name})
	part, _ := c.unknowns.First(name)
	if part.Pipe == nil && !isStdin(name) {
		c.commands[c.index].Script = c.locate(name, true, c.scope).path
		return content
	}
	c.TakeInput()
	if unknown.Begins(content) {
		c.RunsCode(content)
	}
	return content
}

func (c *running) Each(values []string, do func(string)) {
	outer := c.scope
	c.each(values, outer, func(value string, pass scope) {
		c.scope = pass.subshell()
		do(value)
	})
	c.scope = outer
}

func (c *running) ChangeFolder(name string) {
	written := word{text: c.unknowns.Written(name), dynamic: unknown.In(name)}
	c.scope.shell.folders.moveTo(c.scope.shell.folders.current.join(written))
	c.export(c.scope, "PWD", c.absolute(name, c.scope))
}

func (c *running) Export(name, value string) { c.export(c.scope, name, value) }

func (c *running) Assign(name, value string) { c.assign(c.parent, name, value) }

func (c *running) Variable(name string) string {
	values, _ := c.variable(c.scope, name)
	return strings.Join(values, " ")
}

func (c *running) GoRemote(name string) {
	c.scope.remote = name
	c.scope.reads, c.scope.writes = nil, nil
	c.scope.shell.variables = &binding{name: machineBoundary}
}

func (c *running) Locate(name string, follow bool) (string, bool) {
	at := c.locate(name, follow, c.scope)
	return at.path, at.known
}

func (c *running) Disk() *disk.View { return c.disk }

func (c *running) Changes(worktree string) ([]gitstate.Change, bool) {
	changes, known := c.changes(worktree, nil)
	return slices.DeleteFunc(slices.Clone(changes), isIgnored), known
}

func (c *running) DropsCommits(worktree, branch, movedTo string) *bool {
	return c.dropsCommits(worktree, branch, movedTo)
}

func (c *running) IsRef(worktree, name string) bool { return c.isRef(worktree, name) }

func (c *running) Expand(files int) bool { return c.matches.Take(files) }

func (c *running) Matched(pattern string, paths []string) { c.matched(pattern, paths, c.scope) }

// Unknown makes the part one of this command's output.
func (c *running) Unknown(part unknown.Part) string {
	part.Commands = slices.Concat(part.Commands, c.from)
	return c.unknown(part)
}

func (c *running) Unknowns() *unknown.Table { return &c.unknowns }
