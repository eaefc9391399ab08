package board

import (
	"context"
	"maps"
	"slices"

	"github.com/patchbay-host/patchbay/registry"
)

// Paired is a board that the owner has paired.
type Paired struct {
	ID         string `json:"id"`
	Name       string `json:"name"`
	Online     bool   `json:"online"`
	PairedAt   string `json:"pairedAt"`
	LastSeenAt string `json:"lastSeenAt"`
}

// PairedList holds the main parts of the output of boards.paired.
type PairedList struct {
	Boards  []Paired `json:"boards"`
	Pairing Window   `json:"pairing"`
}

type listed struct {
	Paired
	Source  bool     `json:"source"`
	Trusted bool     `json:"trusted"`
	Events  []string `json:"events"`
	URL     string   `json:"url,omitempty"`
}

type listing struct {
	Boards  []listed `json:"boards"`
	Pairing Window   `json:"pairing"`
}

func (r *Roster) list(context.Context, *registry.Call, registry.None) (listing, error) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	list := listing{Boards: []listed{}, Pairing: r.window}
	for _, id := range slices.Sorted(maps.Keys(r.members)) {
		m := r.members[id]
		online, at := r.hub.seen(id)
		entry := listed{Paired: Paired{id, m.name, online, m.pairedAt, at}, Source: m.source, Trusted: r.hub.trusts(id), Events: m.events()}
		if m.source {
			entry.URL = r.window.webhook(id)
		}
		list.Boards = append(list.Boards, entry)
	}
	return list, nil
}
