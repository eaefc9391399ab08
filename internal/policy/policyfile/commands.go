package policyfile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/patchbay-host/patchbay/internal/base/glob"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/manifests"
)

func (r reader) commands(value any) (map[string]pipeline.Command, error) {
	table, isTable := value.(map[string]any)
	switch {
	case value != nil && !isTable:
		return nil, r.mistake(".commands", "begin the commands with [commands], in one pair of brackets")
	case len(table) > r.limits.PolicyCommands:
		return nil, r.mistake(".commands", "there are %d commands, and the most is %d", len(table), r.limits.PolicyCommands)
	}
	commands := map[string]pipeline.Command{}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		command, err := r.command(name, table[name])
		if err != nil {
			return nil, err
		}
		commands[name] = command
	}
	return commands, nil
}

func (r reader) command(name string, value any) (c pipeline.Command, _ error) {
	path := ".commands." + name
	table, isTable := value.(map[string]any)
	switch {
	case !manifests.ValidID(name):
		return c, r.mistake(path, "a command's name is at most 100 letters, digits, dots, dashes and underscores, unlike %.80q", name)
	case !isTable:
		return c, r.mistake(path, `write the command as %s = { run = ["program", "argument"] }`, name)
	}
	members, keysErr := r.members(path, "a command", table, "run", "files", "timeout")
	run, runErr := r.run(path+".run", members["run"])
	files, filesErr := r.files(path+".files", members["files"])
	timeout, timeoutErr := r.timeout(path+".timeout", members["timeout"])
	return pipeline.Command{Run: run, Files: files, Timeout: timeout}, cmp.Or(keysErr, runErr, filesErr, timeoutErr)
}

func (r reader) run(path string, value any) ([]string, error) {
	words, _ := textsOf(value)
	if len(words) == 0 || words[0] == "" {
		return nil, r.mistake(path, `run must list the program and each argument, such as ["npm", "test"], since no shell reads it`)
	}
	for i, word := range words {
		switch {
		case strings.ContainsRune(word, 0):
			return nil, r.mistake(path, "run has a NUL character, which no program can be given")
		case !strings.Contains(word, pipeline.PathsWord):
		case i == 0 || word != pipeline.PathsWord || slices.Contains(words[:i], word):
			return nil, r.mistake(path, "%s must be a whole argument, and stand once", pipeline.PathsWord)
		}
	}
	return words, nil
}

func (r reader) files(path string, value any) ([]string, error) {
	if one, isText := value.(string); isText {
		value = []any{one}
	}
	patterns, ok := textsOf(value)
	if value != nil && !ok {
		return nil, r.mistake(path, `files must be a list of patterns, such as ["**/*.ts"]`)
	}
	for i, pattern := range patterns {
		patterns[i] = strings.TrimPrefix(pattern, "./")
		if err := glob.Check(patterns[i]); err != nil {
			return nil, r.mistake(path, "files has %.80q: %v", pattern, err)
		}
	}
	return patterns, nil
}

func (r reader) timeout(path string, value any) (time.Duration, error) {
	if value == nil {
		return 0, nil
	}
	written, _ := value.(string)
	timeout, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(written, " ", "")))
	switch {
	case err != nil || timeout <= 0:
		return 0, r.mistake(path, `timeout must be a time in quotes, such as "30s" or "5m"`)
	case timeout > r.limits.RunLongest:
		return 0, r.mistake(path, "timeout is %s, and the most is %s", timeout, r.limits.RunLongest)
	}
	return timeout, nil
}

// Describe puts a command on one line, with quotes wherever a word could be misread.
func Describe(c pipeline.Command) string {
	words := slices.Clone(c.Run)
	for i, word := range words {
		if quoted := strconv.Quote(word); word == "" || quoted != `"`+word+`"` || strings.ContainsAny(word, " '(") {
			words[i] = quoted
		}
	}
	line := strings.Join(words, " ")
	if c.Files != nil {
		line += fmt.Sprintf("  (for %q)", c.Files)
	}
	if c.Timeout > 0 {
		line += fmt.Sprintf("  (at most %s)", c.Timeout)
	}
	return line
}
