package manifests

import (
	"slices"

	"github.com/patchbay-host/patchbay/abi"
)

// Calls says which tool calls a plugin's onToolCall is woken for: each of which any member holds.
type Calls struct {
	Kinds []string `json:"kinds,omitempty"`
	// Programs and Paths are as a rule's command and paths.
	Programs []string `json:"programs,omitempty"`
	Paths    []string `json:"paths,omitempty"`
	Effects  []string `json:"effects,omitempty"`
	Touches  []string `json:"touches,omitempty"`
	Opaque   bool     `json:"opaque,omitempty"`
}

// calls leaves the form of programs and paths to the loader, which compiles them.
func (v validator) calls(m *Manifest) {
	calls := m.Calls
	if calls == nil {
		return
	}
	oneOf := func(what string, known ...string) func(place, name string) {
		return func(place, name string) {
			if !slices.Contains(known, name) {
				v.unknown(place, what, name, known)
			}
		}
	}
	v.each("calls.kinds", calls.Kinds, oneOf("kind of tool", "shell", "read", "write", "fetch", "mcp", "other"))
	v.each("calls.effects", calls.Effects, oneOf("effect", "read", "write", "delete"))
	v.each("calls.touches", calls.Touches, oneOf("kind of file", "hookSettings", "host", "hostSecrets", "logins", "checkpoints", "policy"))
	entries := len(calls.Touches) + len(calls.Kinds) + len(calls.Programs) + len(calls.Paths) + len(calls.Effects)
	switch limit := v.Bounds().WantedCalls; {
	case IsRulesFile(m.Entry):
		v.addf("$.calls", `rules say themselves which calls they are about; leave out "calls"`)
	case m.Hooks != nil && !m.Declares(abi.OnToolCall):
		v.addf("$.calls", "nothing would get these calls; add the hook %s", abi.OnToolCall)
	case entries == 0 && !calls.Opaque:
		v.addf("$.calls", `this wants no call; list some, or leave out "calls" to get all`)
	case entries > limit:
		v.addf("$.calls", "this has %d entries; keep at most %d", entries, limit)
	}
}
