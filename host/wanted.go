package host

import (
	"sync"

	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/internal/guard/rules"
)

// passByUnwanted leaves asleep the plugins whose manifests do not want the call as it now stands.
func (r *round) passByUnwanted(states []*verdictState) {
	call, isToolCall := r.question.Input.(topics.OnToolCall)
	if !isToolCall {
		return
	}
	matcher := sync.OnceValue(func() *rules.Matcher { return rules.NewMatcher(call, r.question.Home) })
	for _, state := range states {
		if state.due && state.plugin != nil && state.plugin.wanted != nil && !matcher().IsWantedBy(state.plugin.wanted) {
			// What it said of an earlier input no longer counts.
			*state = verdictState{participant: state.participant, changed: state.changed, asleep: true}
		}
	}
}
