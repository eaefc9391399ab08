package mcp

import (
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/text"
)

// Filter chooses plugins by id, in any scope and letter case.
type Filter struct {
	// Only is empty for all.
	Only, Except []string
}

func (f Filter) admits(plugin string) bool {
	if hasID(f.Except, plugin) {
		return false
	}
	return len(f.Only) == 0 || hasID(f.Only, plugin)
}

// check only warns of an id that is not among plugins, since it may come later.
func (f Filter) check(plugins []string, warn func(error)) {
	for _, id := range slices.Concat(f.Only, f.Except) {
		if !hasID(plugins, id) {
			warn(abi.Errorf(abi.OperationNotFound, "no plugin %q offers operations now", id).Next("%s", text.Suggest(id, plugins)))
		}
	}
}

func hasID(ids []string, id string) bool {
	return slices.ContainsFunc(ids, func(other string) bool { return strings.EqualFold(other, id) })
}
