package programs

import (
	"path"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/disk"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/options"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/unknown"
)

// Call is one command, as its program reads it.
type Call struct {
	Shell
	Name string
	// Known is whether the table has the program.
	Known bool
	// Parsed is what follows any subcommands. Outer is those, and the options before them.
	options.Parsed
	Outer options.Parsed

	row   Program
	words []Word // those that Parsed is about
}

// SameShell is as in [Program].
func (c *Call) SameShell() bool { return c.row.SameShell }

// IsUnderstood reports whether the table says all that the program does.
func (c *Call) IsUnderstood() bool { return c.Known && !c.row.Opaque }

// Do tells the shell what the command would do.
func (c *Call) Do(shell Shell) {
	c.Shell = shell
	for _, option := range slices.Concat(c.Outer.Options, c.Options) {
		switch option.Role {
		case "folder":
			c.ChangeFolder(option.Value)
		case "read":
			c.read(option.Value)
		case "write":
			c.change(option.Value)
		}
	}
	if c.row.Opaque || !c.row.Harmless && slices.ContainsFunc(c.words, c.mayBeAnyOption) {
		c.Opaque()
	}
	if c.row.Does != nil {
		c.row.Does(c)
	}
}

func (c *Call) mayBeAnyOption(word Word) bool {
	part, _ := c.Unknowns().First(strings.TrimLeft(word.Value, "-"))
	return part.Anything
}

func (c *Call) args() []string { return valuesOf(c.words) }

func valuesOf(words []Word) []string {
	values := make([]string, len(words))
	for i, word := range words {
		values[i] = word.Value
	}
	return values
}

// rest is the words from the first operand on, for a row whose options are Leading.
func (c *Call) rest() []Word { return c.words[c.First:] }

// operand returns "" past the last.
func (c *Call) operand(i int) string {
	if i >= len(c.Operands) {
		return ""
	}
	return c.Operands[i]
}

// operandsOr returns the operands, or else one default.
func (c *Call) operandsOr(fallback string) []string { return orElse(c.Operands, fallback) }

func orElse(values []string, fallback string) []string {
	if len(values) == 0 {
		return []string{fallback}
	}
	return values
}

func skip[T any](values []T, n int) []T { return values[min(n, len(values)):] }

// read returns a file's content. To most programs, - is their input.
func (c *Call) read(name string) string {
	if name == "-" {
		return c.Input()
	}
	return c.Touch(Access{Do: Read, Path: name})
}

// readAll returns the content of some files, or else the input.
func (c *Call) readAll(names []string) string {
	var contents []string
	for _, name := range orElse(names, "-") {
		contents = append(contents, c.read(name))
	}
	return strings.Join(contents, "")
}

// change writes to a file, and keeps what it has.
func (c *Call) change(name string) { c.Touch(Access{Do: Write, Path: name}) }

// replace gives a file a new text.
func (c *Call) replace(name, text string) {
	c.Touch(Access{Do: Write, Path: name, Replaces: true, Text: &text})
}

// output prints a text, unless an option sends it to a file.
func (c *Call) output(text string) {
	at := slices.IndexFunc(c.Options, func(option options.Option) bool { return option.Role == "output" && option.Value != "-" })
	if at < 0 {
		c.Print(text)
		return
	}
	for _, name := range c.Values(c.Options[at].Names...) {
		c.replace(name, text)
	}
}

// madeFrom returns an unknown text that may hold any part of texts.
func (c *Call) madeFrom(texts ...string) string {
	part := c.Unknowns().Origin(texts...)
	part.Source = "$(" + c.Name + ")"
	return c.Unknown(part)
}

// someName returns an unknown part of a file's name, such as a date.
func (c *Call) someName() string { return c.Unknown(unknown.Part{Source: "*", Pattern: "*"}) }

// matching returns a path for those below a folder that a pattern may match.
func (c *Call) matching(folder, pattern string) string {
	return join(folder, c.Unknown(unknown.Part{Source: pattern, Pattern: pattern, Matches: true}))
}

// someBelow returns a path for some of the files below a folder.
func (c *Call) someBelow(folder string) string { return c.matching(folder, "**") }

// kind follows links.
func (c *Call) kind(name string) disk.Kind { return c.stat(name, true).Kind }

func (c *Call) stat(name string, follow bool) disk.Entry {
	real, ok := c.Locate(name, follow)
	if !ok {
		return disk.Entry{Kind: disk.Unknown}
	}
	return c.Disk().Stat(real)
}

// list returns the names in a folder, if all are known.
func (c *Call) list(folder string) ([]string, bool) {
	real, ok := c.Locate(folder, true)
	if !ok || c.Disk().Stat(real).Kind != disk.Folder {
		return nil, false
	}
	return c.Disk().List(real)
}

// inFolder is a path as a program finds it that works in a folder.
func (c *Call) inFolder(folder, name string) string {
	if part, _ := c.Unknowns().First(name); folder == "" || path.IsAbs(name) || part.Anything {
		return name
	}
	return join(folder, name)
}

// join leaves .. to the disk, where it may follow a link.
func join(folder, name string) string { return strings.TrimSuffix(folder, "/") + "/" + name }

func printLines(c *Call, lines []string) {
	c.Print("")
	for _, line := range lines {
		c.Print(line + "\n")
	}
}
