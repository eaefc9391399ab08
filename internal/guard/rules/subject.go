package rules

import (
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// subject is a call, with what all the rules need to know of it.
type subject struct {
	Call
	ctx     context.Context
	effects []effect
}

func newSubject(ctx context.Context, call Call) *subject {
	return &subject{Call: call, ctx: ctx, effects: effectsOf(call)}
}

func (c *subject) says(pattern *regexp.Regexp, texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return text != "" && c.ctx.Err() == nil && c.matches(pattern, text) })
}

// shortText is quick to match even for the most complex pattern that loads.
const shortText = 256

// matches reads a longer text through a reader, since nothing else can interrupt a match.
func (c *subject) matches(pattern *regexp.Regexp, text string) bool {
	if len(text) <= shortText {
		return pattern.MatchString(text)
	}
	prefix, _ := pattern.LiteralPrefix()
	return strings.Contains(text, prefix) && pattern.MatchReader(interruptible{c.ctx, strings.NewReader(text)})
}

// interruptible is a text that ends when its context does.
type interruptible struct {
	ctx  context.Context
	text *strings.Reader
}

func (r interruptible) ReadRune() (char rune, size int, err error) {
	if err := r.ctx.Err(); err != nil {
		return 0, 0, err
	}
	return r.text.ReadRune()
}

// commandSays also tries each word by itself, so that a pattern can tell where an argument begins and ends.
func (c *subject) commandSays(pattern *regexp.Regexp, index int) bool {
	if index < 0 || index >= len(c.Tool.Commands) {
		return false
	}
	command := c.Tool.Commands[index]
	if c.says(pattern, strings.Join(command.Argv, " "), command.Input) || c.says(pattern, command.Argv...) {
		return true
	}
	// These have the values of the line's own variables.
	if command.Dynamic && c.says(pattern, append([]string{command.Program + " " + strings.Join(command.Operands, " ")}, command.Operands...)...) {
		return true
	}
	return c.says(pattern, slices.Collect(maps.Values(command.Options))...)
}

func (c *subject) editSays(pattern *regexp.Regexp, path string) bool {
	for _, edit := range c.Tool.Edits {
		if edit.New != nil && (edit.Path == path || edit.MovedTo == path) && c.says(pattern, *edit.New) {
			return true
		}
	}
	return false
}

func (c *subject) anythingSays(pattern *regexp.Regexp) bool {
	for _, edit := range c.Tool.Edits {
		if edit.New != nil && c.says(pattern, *edit.New) {
			return true
		}
	}
	for index := range c.Tool.Commands {
		if c.commandSays(pattern, index) {
			return true
		}
	}
	return false
}

// inputSays tries each string of a tool's input, as its server would read it.
func (c *subject) inputSays(pattern *regexp.Regexp) bool {
	tokens := json.NewDecoder(strings.NewReader(string(c.Tool.Input)))
	tokens.UseNumber()
	for token, err := tokens.Token(); err == nil; token, err = tokens.Token() {
		if text, isText := token.(string); isText && c.says(pattern, text) {
			return true
		}
	}
	return false
}
