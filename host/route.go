package host

import (
	"maps"
	"slices"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

// route offers an event whose topic is a hook to every plugin. Plugins rely on
// the hook's schema, so an event that breaks it reaches none.
func (h *Host) route(event registry.Event) {
	hook := h.registry.Catalogue.Hook(event.Topic)
	if hook == nil {
		return
	}
	if len(event.JSON) == 0 {
		event.JSON = registry.MustEncode(nil)
	}
	if err := hook.Input.Validate(event.JSON); err != nil {
		h.registry.Log.Error("an event does not fit its hook, and was dropped", "hook", hook.Name, "error", err)
		return
	}
	n := news{Event: event}
	if raised, ok := topics.Read[topics.OnEvent](event); ok {
		n.grant = manifests.EventGrant + raised.Event.Name
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	switch event.Topic {
	case abi.OnConnect:
		h.boards[event.Board] = n
	case abi.OnDisconnect:
		delete(h.boards, event.Board)
	}
	for _, p := range h.all() {
		p.courier.offer(n)
	}
}

// replayConnections tells a plugin that has lost its state, or never had any,
// which boards are there.
func (h *Host) replayConnections(p *plugin) {
	p.courier.greet() // if it could not work until now
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, board := range slices.Sorted(maps.Keys(h.boards)) {
		connected := h.boards[board]
		connected.Handled = nil
		p.courier.offer(connected)
	}
}

// Subscriptions lists the board events that some active plugin declares.
func (h *Host) Subscriptions() []string {
	events := []string{}
	for _, p := range h.all() {
		if p.hooks[abi.OnEvent] && p.health.unable() == "" {
			events = append(events, p.principal.Held(manifests.EventGrant)...)
		}
	}
	slices.Sort(events)
	return slices.Compact(events)
}
