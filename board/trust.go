package board

import (
	"context"
	"slices"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/store"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// trust lasts as long as a pairing. A virtual board has none, so for one it
// lasts until the host stops.
func (r *Roster) trust(ctx context.Context, _ *registry.Call, in client.BoardsTrustInput) (registry.None, error) {
	defer r.registry.Busy()() // from the commit to its event
	if err := r.claim.Take(ctx); err != nil {
		return registry.None{}, err
	}
	defer r.release()
	id := in.DeviceID
	if m := r.members[idOf(id)]; m != nil {
		if err := r.storeTrust(ctx, m, in.Trusted); err != nil {
			return registry.None{}, err
		}
		id = m.id
	} else if !r.hub.knows(id) {
		return registry.None{}, errNotPaired(id)
	}
	r.hub.setTrusted(id, in.Trusted)
	r.hub.publish(registry.Event{Topic: changed, Board: id})
	return registry.None{}, nil
}

func (r *Roster) storeTrust(ctx context.Context, m *member, trusted bool) error {
	if trusted && m.source && !slices.ContainsFunc(m.events(), isAnswer) {
		return abi.Errorf(abi.InvalidInput, "source %s raises neither %s nor %s, so it could not answer", m.id, approvingPress, denyingPress).
			Next("forget it, and add it again with those events")
	}
	return r.store.Do(ctx, func(tx *store.Tx) error {
		return tx.Exec("UPDATE boards SET trusted = ? WHERE id = ?", trusted, m.id)
	})
}

// setTrusted gives a board a desk, or takes it away. The caller flushes the outbox.
func (h *Hub) setTrusted(id string, trusted bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	d := h.desks[id]
	switch {
	case trusted && d == nil:
		h.desks[id] = &desk{}
		h.readQuestions()
		h.updateDesks()
	case !trusted && d != nil:
		if d.question.id != "" {
			h.show(id, d, question{}, distrustedCaption)
		}
		if b := h.boards[id]; b != nil { // so that its screen is still cleared
			b.queue = slices.Concat(d.lastCaption(), b.queue)
		}
		delete(h.desks, id)
	}
}

// restoreTrust is setTrusted for a board that an earlier host trusted.
func (h *Hub) restoreTrust(id string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.desks[id] = &desk{stale: !h.paired[id].source}
	h.readQuestions()
}

func (h *Hub) trusts(id string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.desks[id] != nil
}

// hasDesk reports whether a trusted board is connected. A source needs no connection.
func (h *Hub) hasDesk(context.Context) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	for id := range h.desks {
		if h.boards[id] != nil || h.paired[id].source {
			return true
		}
	}
	return false
}
