package effects

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/programs"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/unknown"
)

const (
	// longestValue is as long as a path can be. Argv has the whole of a longer word.
	longestValue = 4096
	// mostRelisted bounds the commands that loops add with only their operands changed.
	mostRelisted = 256
)

func unreadable(text string) topics.ShellCommand {
	return topics.ShellCommand{Argv: []string{text}, Dynamic: true, Unreadable: true}
}

// addUnreadable lists text that was not understood.
func (w *walker) addUnreadable(text string, s scope) stream {
	w.markOpaque(s)
	_, out := w.add(unreadable(w.unknowns.Written(text)), s)
	return out
}

// list adds the command that words spell, and returns its index and its output.
func (w *walker) list(words []programs.Word, parsed *programs.Call, s scope) (int64, stream) {
	here := s.shell.folders.current
	command := topics.ShellCommand{
		Program: parsed.Name, Remote: w.unknowns.Written(s.remote),
		Dynamic: s.dynamic || here.dynamic, From: slices.Clone(s.stdin.from),
	}
	if here.path != w.Cwd {
		command.Cwd = here.path
	}
	for i, word := range words {
		if i == 0 && word.Written == nil {
			word.Written = []string{word.Value}
		}
		for _, written := range word.Written {
			command.Argv = append(command.Argv, w.unknowns.Written(written))
		}
		w.spend(len(word.Value))
		command.Dynamic = command.Dynamic || word.Dynamic
		command.From = append(append(command.From, word.From...), w.unknowns.Origin(word.Value).Commands...)
	}
	for _, f := range s.reads {
		command.Reads = append(command.Reads, f.seenFrom(here))
		command.Dynamic = command.Dynamic || f.name.dynamic
	}
	for _, f := range s.writes {
		command.Writes = append(command.Writes, f.seenFrom(here))
		command.Dynamic = command.Dynamic || f.name.dynamic
	}
	w.describeArguments(&command, parsed)
	command.Input = w.spelledInput(parsed, s)
	return w.add(command, s)
}

func (w *walker) describeArguments(command *topics.ShellCommand, parsed *programs.Call) {
	shown := func(value string) string { return text.CutBytes(w.unknowns.Written(value), longestValue) }
	for _, option := range slices.Concat(parsed.Outer.Options, parsed.Options) {
		if command.Options == nil {
			command.Options = map[string]string{}
		}
		for _, name := range option.Names {
			command.Options[shown(name)] = shown(option.Value)
		}
	}
	for _, operand := range slices.Concat(parsed.Outer.Operands, parsed.Operands) {
		command.Operands = append(command.Operands, shown(operand))
	}
}

// spelledInput is cut short where the effects and edits already say what becomes of it.
func (w *walker) spelledInput(parsed *programs.Call, s scope) string {
	input := s.stdin.joined()
	if parsed.IsUnderstood() {
		input = text.CutBytes(input, longestValue)
	}
	if unknown.Only(input) {
		return ""
	}
	return w.unknowns.Written(input)
}

// add lists a command, unless a second pass over its text has found nothing new in it.
func (w *walker) add(command topics.ShellCommand, s scope) (index int64, out stream) {
	slices.Sort(command.From)
	command.From = slices.Compact(command.From)
	if !w.spend(sizeOf(command)) {
		return 0, stream{}
	}
	exact, rough := keysOf(command)
	index, found := w.listed[exact]
	if !found && w.relisted >= mostRelisted {
		index, found = w.listed[rough]
	}
	if !found || !s.again {
		if len(w.commands) >= w.Limits.Commands {
			w.stopped = true
			return 0, stream{}
		}
		index = int64(len(w.commands))
		w.commands = append(w.commands, command)
		w.listed[exact], w.listed[rough] = index, index
		if s.again {
			w.relisted++
		}
	}
	return index, stream{from: slices.Concat(w.commands[index].From, []int64{index})}
}

// keysOf returns what tells two commands apart, and what tells apart those that do different things.
func keysOf(c topics.ShellCommand) (exact, rough string) {
	program := c.Program
	if program == "" {
		program = c.Argv[0]
	}
	rough = strings.Join(append(slices.Sorted(maps.Keys(c.Options)), program, c.Remote, fmt.Sprint(len(c.Argv), len(c.From))), unknown.Doubt)
	return rough + fmt.Sprintf("%q %q %v", c.Operands, c.Options, c.From) + c.Input, rough
}

// sizeOf is roughly the memory that a command takes.
func sizeOf(c topics.ShellCommand) int {
	const perIndex = 4
	size := len(c.Cwd) + len(c.Input) + perIndex*len(c.From)
	for _, texts := range [][]string{c.Argv, c.Reads, c.Writes, c.Operands} {
		for _, text := range texts {
			size += nodeCost + len(text)
		}
	}
	for name, value := range c.Options {
		size += nodeCost + len(name) + len(value)
	}
	return size
}
