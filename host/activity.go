package host

import (
	"fmt"
	"time"
)

// Activity is what the plugins have pending, for whoever drives a virtual clock.
type Activity struct {
	// Streams counts the streams that plugins hold open.
	Streams int
	// Stalled, unless it is "", identifies a pending call whose plugin has
	// nothing to do until a timer is due. Budget is that call's.
	Stalled string
	Budget  time.Duration
}

// Activity returns a snapshot.
func (h *Host) Activity() (a Activity) {
	for _, p := range h.all() {
		p.mu.Lock()
		idle, newest := len(p.token) == 0 && !p.queue.draining && p.started == 0, int64(0)
		for id, c := range p.pending {
			if c.backlog != nil {
				a.Streams++
			} else if idle && id > newest {
				newest, a.Stalled, a.Budget = id, fmt.Sprint(p.id, " ", id), c.budget
			}
		}
		p.mu.Unlock()
	}
	return a
}
