package manifests

import (
	"fmt"
	"path"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
)

// The plugin names of the rules that are in no plugin: those of the home, and those of a repository.
const (
	OwnerID  = "owner"
	PolicyID = "policy"
)

// IsReservedID reports whether a new plugin must choose another id. A manifest
// with [OwnerID] or [PolicyID] is still valid, since homes may have one installed.
func IsReservedID(id string) bool {
	return strings.EqualFold(id, HostID) || strings.EqualFold(id, OwnerID) || strings.EqualFold(id, PolicyID)
}

// IsRulesFile goes by a file's name.
func IsRulesFile(name string) bool { return strings.EqualFold(path.Ext(name), ".toml") }

// rules refuses what only code could use, and gives a plugin of rules its one hook.
func (v validator) rules(m *Manifest) {
	if !IsRulesFile(m.Entry) {
		return
	}
	for i, hook := range m.Hooks {
		if hook != abi.OnToolCall {
			v.addf(fmt.Sprintf("$.hooks[%d]", i), `a plugin of rules has only %s; leave out "hooks"`, abi.OnToolCall)
		}
	}
	m.Hooks = []string{abi.OnToolCall}
	for _, list := range []struct {
		key    string
		length int
	}{
		{"events", len(m.Events)},
		{"commands", len(m.Commands)},
		{"uses", len(m.Uses)},
		{"hosts", len(m.Hosts)},
		{"files", len(m.Files)},
		{"schedules", len(m.Schedules)},
		{"operations", len(m.Operations)},
		{"settings", len(m.Settings)},
	} {
		if list.length > 0 {
			v.addf("$."+list.key, "a plugin of rules has no code that could use this; leave out %q", list.key)
		}
	}
}
