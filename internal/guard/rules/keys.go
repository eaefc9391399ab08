package rules

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/pattern"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/catalogue/limits"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/manifests"
)

// keys are those of a rule, in the order in which they are read.
var keys = []string{"id", "command", "options", "unless", "effect", "paths", "text", "mcp", "decision", "reason", "stops", "passes"}

// parser turns tables into rules, and holds the whole file to its limits.
type parser struct {
	bounds *limits.Limits
	// firstLines has where each id was given.
	firstLines  map[string]int
	patternSize int
}

func (p *parser) rule(t table) (*rule, error) {
	r := &rule{written: t.values}
	for _, key := range keys {
		if t.values[key] == nil {
			continue
		}
		if err := p.read(r, key, t.values[key]); err != nil {
			return nil, mistake(t.lineOf(key), "%s %v", key, err)
		}
	}
	if first, isTaken := p.firstLines[strings.ToLower(r.Rule)]; isTaken {
		return nil, mistake(t.lineOf("id"), "line %d has the id %s too; give each rule its own", first, r.Rule)
	}
	if problem := r.problem(); problem != "" {
		return nil, mistake(t.lineOf(""), "%s", problem)
	}
	p.firstLines[strings.ToLower(r.Rule)] = t.lineOf("id")
	r.Reason = cmp.Or(r.Reason, "This is against the rule "+r.Rule+".")
	return r, nil
}

// problem says what is missing from a rule, or could never hold together.
func (r *rule) problem() string {
	switch {
	case r.Rule == "":
		return `this rule has no id; add one, such as id = "no-force-push"`
	case r.Decision == "":
		return r.Rule + ` has no decision; add decision = "ask" or "deny"`
	case r.command == nil && (r.options != nil || r.unless != nil):
		return r.Rule + " has options or unless, but no command for them; add one"
	case r.mcp != nil && (r.command != nil || r.isAboutFiles()):
		return r.Rule + " could never hold, since an MCP tool has no command or effect; make two rules of it"
	case r.command == nil && !r.isAboutFiles() && r.text == nil && r.mcp == nil:
		return r.Rule + " would stop every call; add command, effect, paths, text or mcp"
	}
	return ""
}

// read returns an error that can follow the key's name.
func (p *parser) read(r *rule, key string, value any) (err error) {
	switch key {
	case "id":
		r.Rule, err = readID(value)
	case "command":
		r.command, err = readCommand(value)
	case "options":
		r.options, err = readEach(value, readOption)
	case "unless":
		r.unless, err = readEach(value, readOption)
	case "effect":
		r.effects, err = readEach(value, readEffect)
	case "paths":
		r.paths, err = readEach(value, parsePath)
	case "text":
		r.text, err = p.readPattern(value)
	case "mcp":
		r.mcp, err = readEach(value, readTool)
	case "decision":
		r.Decision, err = readDecision(value)
	case "reason":
		r.Reason, err = readText(value)
		r.Reason = text.Line(r.Reason)
	case "stops":
		r.stops, err = readTexts(value)
	case "passes":
		r.passes, err = readTexts(value)
	}
	return err
}

func readText(value any) (string, error) {
	written, isText := value.(string)
	if !isText || strings.TrimSpace(written) == "" {
		return "", errors.New("must be some text in quotes")
	}
	return written, nil
}

// readTexts takes one text for a list of one.
func readTexts(value any) (texts []string, err error) {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	for _, item := range items {
		written, err := readText(item)
		if err != nil {
			return nil, errors.New(`must be a list of texts, such as ["one", "two"]`)
		}
		texts = append(texts, written)
	}
	return texts, nil
}

func readEach[T any](value any, read func(string) (T, error)) (all []T, err error) {
	texts, err := readTexts(value)
	if err == nil && texts == nil {
		err = errors.New("is an empty list; fill it, or leave it out")
	}
	for _, written := range texts {
		item, err := read(strings.TrimSpace(written))
		if err != nil {
			return nil, fmt.Errorf("has %.80q: %w", written, err)
		}
		all = append(all, item)
	}
	return all, err
}

func readID(value any) (string, error) {
	id, err := readText(value)
	if err == nil && !manifests.ValidID(id) {
		err = errors.New("must be at most 100 letters, digits, dots, dashes and underscores, and begin with a letter or a digit")
	}
	return id, err
}

func readCommand(value any) (p commandPattern, err error) {
	steps, isList := value.([]any)
	if !isList {
		steps = []any{value}
	}
	for _, step := range steps {
		alternatives, err := readEach(step, readWords)
		if err != nil {
			return nil, err
		}
		p = append(p, alternatives)
	}
	if p == nil {
		return nil, errors.New(`names no program; write one such as ["git", "push"]`)
	}
	if at := slices.IndexFunc(p.programs(), func(name string) bool { return strings.Contains(name, "/") }); at >= 0 {
		return nil, fmt.Errorf("has %.80q: name the program without its folder", p.programs()[at])
	}
	return p, nil
}

func readWords(written string) ([]string, error) {
	words := strings.Fields(strings.ToLower(written))
	if slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "-") }) {
		return nil, errors.New("an option belongs in options")
	}
	return words, nil
}

func readOption(written string) (string, error) {
	switch {
	case strings.HasPrefix(written, "–"), strings.HasPrefix(written, "—"):
		return "", errors.New("it begins with a long dash; type - or --")
	case strings.Contains(written, " ") && !strings.Contains(written, "="):
		return "", errors.New("list each option by itself, and join a value to its option with =")
	}
	return written, nil
}

func readEffect(written string) (string, error) {
	effects := []string{"read", "write", "delete"}
	effect := strings.ToLower(written)
	if !slices.Contains(effects, effect) {
		return "", errors.New(text.Suggest(effect, effects))
	}
	return effect, nil
}

func readTool(written string) (string, error) {
	if written != "*" && !strings.Contains(written, "/") {
		return "", errors.New(`write SERVER/TOOL, such as "github/delete_*"`)
	}
	return strings.ToLower(written), nil
}

func readDecision(value any) (string, error) {
	written, err := readText(value)
	switch decision := strings.ToLower(strings.TrimSpace(written)); {
	case err != nil, decision == pipeline.Ask, decision == pipeline.Deny:
		return decision, err
	case decision == pipeline.Allow:
		return "", errors.New(`must be "ask" or "deny", since rules only tighten; patchbay allow makes an exception`)
	}
	return "", fmt.Errorf(`is %.80q, and must be "ask" or "deny"`, written)
}

func (p *parser) readPattern(value any) (*regexp.Regexp, error) {
	source, err := readText(value)
	if err != nil {
		return nil, err
	}
	if !pattern.Simple(source) {
		return nil, errors.New("is too complex a pattern; simplify it")
	}
	p.patternSize += len(source) + pattern.Size(source)
	if p.patternSize > p.bounds.RulePatternSize {
		return nil, errors.New("makes the file's patterns too large in all; simplify them, or use command and options")
	}
	compiled, err := regexp.Compile(source)
	if err != nil {
		return nil, fmt.Errorf("is no RE2 pattern: %s", strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	return compiled, nil
}
