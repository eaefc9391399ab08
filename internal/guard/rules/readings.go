package rules

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
)

// reading is one way to name a command: python manage.py flush is also manage.py flush.
type reading struct {
	*topics.ShellCommand
	index int
	// words are its program and its operands, in lower case.
	words []string
	// optionValues has the words that a pattern may step over.
	optionValues func() map[string]bool
}

func readingsOf(commands []topics.ShellCommand, index int) []reading {
	command := &commands[index]
	words := make([]string, 1, 1+len(command.Operands))
	words[0] = command.Program
	for _, operand := range command.Operands {
		words = append(words, strings.ToLower(operand))
	}
	optionValues := sync.OnceValue(func() map[string]bool { return optionValuesOf(command) })
	var readings []reading
	for _, named := range [][]string{words, programWithin(command, words)} {
		if named == nil {
			continue
		}
		readings = append(readings, reading{command, index, named, optionValues})
		for _, other := range otherNames(named[0]) {
			readings = append(readings, reading{command, index, slices.Concat(other, named[1:]), optionValues})
		}
	}
	return readings
}

// packageManagers run an installed program by its name, unless they have a command of that name.
var (
	packageManagers = []string{"pnpm", "yarn", "bun"}
	theirOwn        = strings.Fields("add bin cache config env exec init install link ls patch publish remove rm run set test unlink update")
)

// programWithin returns the words of the script, module or installed program that a command starts, or nil.
func programWithin(command *topics.ShellCommand, words []string) []string {
	if module := command.Options["-m"]; module != "" && strings.HasPrefix(words[0], "python") {
		return slices.Concat([]string{strings.ToLower(module)}, words[1:])
	}
	rest := words[1:]
	isManager := slices.Contains(packageManagers, words[0])
	if isManager && len(rest) > 2 && rest[0] == "workspace" {
		rest = rest[2:]
	}
	if isManager && len(rest) > 0 && rest[0] == "run" {
		rest = rest[1:]
	}
	switch {
	case len(rest) == 0:
		return nil
	case isManager && !slices.Contains(theirOwn, rest[0]):
		return rest
	case command.Script != "" && strings.EqualFold(path.Base(command.Script), path.Base(rest[0])):
		return slices.Concat([]string{path.Base(rest[0])}, rest[1:])
	}
	return nil
}

// otherNames knows prisma@5, terraform.exe, python3.12 and docker-compose.
func otherNames(program string) (names [][]string) {
	if engine, isCompose := strings.CutSuffix(program, "-compose"); isCompose {
		return [][]string{{engine, "compose"}}
	}
	bare, _, _ := strings.Cut(strings.TrimSuffix(program, ".exe"), "@")
	unversioned := strings.TrimRight(bare, "0123456789.")
	major, _, _ := strings.Cut(bare[len(unversioned):], ".")
	for _, name := range slices.Compact([]string{program, bare, unversioned + major, unversioned})[1:] {
		names = append(names, []string{name})
	}
	return names
}
