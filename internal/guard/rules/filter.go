package rules

import (
	"fmt"
	"slices"
	"sync"

	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/manifests"
)

// Filter is a manifest's "calls". It matches programs and paths as rules do.
type Filter struct {
	calls   manifests.Calls
	command commandPattern
	paths   []pathPattern
}

// FilterOf returns nil for a manifest that wants every call. Its error is [manifests.Problems].
func FilterOf(m *manifests.Manifest) (*Filter, error) {
	if m.Calls == nil {
		return nil, nil
	}
	problem := func(key string, err error) error {
		return manifests.Problems{{File: manifests.FileName, Place: "$.calls." + key, Message: fmt.Sprint("this ", err)}}
	}
	f := &Filter{calls: *m.Calls}
	var err error
	if len(m.Calls.Programs) > 0 {
		f.command, err = readCommand([]any{listOf(m.Calls.Programs)})
	}
	if err != nil {
		return nil, problem("programs", err)
	}
	if len(m.Calls.Paths) > 0 {
		f.paths, err = readEach(listOf(m.Calls.Paths), parsePath)
	}
	if err != nil {
		return nil, problem("paths", err)
	}
	return f, nil
}

func listOf(texts []string) []any {
	list := make([]any, len(texts))
	for i, text := range texts {
		list[i] = text
	}
	return list
}

// Matcher puts one call to many filters, and works out only once what they all need.
type Matcher struct {
	tool     topics.Tool
	readings []reading
	effects  func() []effect
	// isUnclear means that the call has a command of which not even the program is known.
	isUnclear bool
}

// NewMatcher asks for the user's home only if a filter has paths.
func NewMatcher(in topics.OnToolCall, home func() string) *Matcher {
	m := &Matcher{tool: in.Tool}
	m.effects = sync.OnceValue(func() []effect {
		return effectsOf(Call{Tool: in.Tool, Workspace: in.Session.Workspace, Home: home()})
	})
	for index, command := range in.Tool.Commands {
		m.readings = append(m.readings, readingsOf(in.Tool.Commands, index)...)
		m.isUnclear = m.isUnclear || command.Unreadable || command.Program == ""
	}
	return m
}

// IsWantedBy errs towards yes where only running the call would tell its program or path.
func (m *Matcher) IsWantedBy(f *Filter) bool {
	tool := m.tool
	isWantedRole := func(role string) bool { return slices.Contains(f.calls.Touches, role) }
	hasEffect := func(e topics.Effect) bool {
		return slices.Contains(f.calls.Effects, e.Do) || slices.ContainsFunc(e.Touches, isWantedRole)
	}
	hasPath := func(e effect) bool { return !e.Sure || slices.ContainsFunc(f.paths, e.touches) }
	switch {
	case slices.Contains(f.calls.Kinds, tool.Kind), f.calls.Opaque && tool.Opaque, slices.ContainsFunc(tool.Effects, hasEffect):
		return true
	case m.isUnclear && (f.command != nil || f.paths != nil || len(f.calls.Effects)+len(f.calls.Touches) > 0):
		return true
	case f.command != nil && slices.ContainsFunc(m.readings, f.command.matches):
		return true
	}
	return f.paths != nil && len(tool.Effects) > 0 && slices.ContainsFunc(m.effects(), hasPath)
}
