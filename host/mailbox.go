package host

import (
	"slices"
	"sync"

	"github.com/patchbay-host/patchbay/registry"
)

// news is an event, with what a plugin must hold to hear of it.
type news struct {
	registry.Event
	grant string // besides the hook's own; "" for none
}

// delivery is an event or a wake-up that waits for its plugin.
type delivery struct {
	news
	body []byte
	// instance is set for a wake-up, which only that instance understands. It
	// is never dropped, and ends with the instance.
	instance *instance
	id       int64 // of the timer that is due, or the call that was cancelled

	// While the delivery counts as work, idle is set. It belongs to the mailbox,
	// and then to whoever took the delivery out.
	idle func()
}

func (d *delivery) isWakeUp() bool  { return d.instance != nil }
func (d *delivery) droppable() bool { return !d.Keep && !d.isWakeUp() }

// release lets go of whoever waits for the delivery. It may be called again.
func (d *delivery) release() {
	if d.Handled != nil {
		d.Handled.Done()
		d.Handled = nil
	}
	if d.idle != nil {
		d.idle()
		d.idle = nil
	}
}

// mailbox is a plugin's deliveries, oldest first. Posting never blocks.
type mailbox struct {
	registry *registry.Registry

	mu       sync.Mutex
	waiting  []*delivery
	dropped  int
	draining bool // a courier is at work
	held     bool // the plugin is suspended
	closed   bool
}

func (m *mailbox) post(d *delivery) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed || d.isWakeUp() && d.instance.ctx.Err() != nil {
		return
	}
	d.idle = m.registry.Busy()
	if d.Handled != nil {
		d.Handled.Add(1)
	}
	if d.Coalesce != "" {
		m.discard(func(older *delivery) bool { return older.Topic == d.Topic && older.Coalesce == d.Coalesce })
	}
	m.waiting = append(m.waiting, d)
	if len(m.waiting) > m.registry.Limits.QueueLength {
		m.dropOldest()
	}
	if m.held {
		m.keepOnlyWhatMustLast()
	}
}

// beginDraining reports whether the caller is to call next until that returns nil.
func (m *mailbox) beginDraining() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.draining || m.held || len(m.waiting) == 0 {
		return false
	}
	m.draining = true
	return true
}

func (m *mailbox) next() *delivery {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.held || len(m.waiting) == 0 {
		m.draining = false
		return nil
	}
	d := m.waiting[0]
	m.waiting[0] = nil
	m.waiting = m.waiting[1:]
	return d
}

// hold stops deliveries until reopen.
func (m *mailbox) hold() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.held = true
	m.keepOnlyWhatMustLast()
}

// reopen counts what was held as work again.
func (m *mailbox) reopen() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.held = false
	for _, d := range m.waiting {
		if d.idle == nil {
			d.idle = m.registry.Busy()
		}
	}
}

// takeEvents removes all but the wake-ups, for the caller to release.
func (m *mailbox) takeEvents() []*delivery {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.take(func(d *delivery) bool { return !d.isWakeUp() })
}

func (m *mailbox) dropWakeUps() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.discard((*delivery).isWakeUp)
}

func (m *mailbox) close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.closed = true
	m.discard(func(*delivery) bool { return true })
}

// quiet reports whether nothing is being delivered, or is about to be.
func (m *mailbox) quiet() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return !m.draining && (m.held || len(m.waiting) == 0)
}

func (m *mailbox) counts() (waiting, dropped int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.waiting), m.dropped
}

// The rest are called with m.mu held.

// keepOnlyWhatMustLast also lets nobody wait for what it keeps.
func (m *mailbox) keepOnlyWhatMustLast() {
	m.dropped += m.discard((*delivery).droppable)
	for _, d := range m.waiting {
		d.release()
	}
}

func (m *mailbox) dropOldest() {
	if oldest := slices.IndexFunc(m.waiting, (*delivery).droppable); oldest >= 0 {
		m.waiting[oldest].release()
		m.waiting = slices.Delete(m.waiting, oldest, oldest+1)
		m.dropped++
	}
}

func (m *mailbox) discard(match func(*delivery) bool) (count int) {
	taken := m.take(match)
	for _, d := range taken {
		d.release()
	}
	return len(taken)
}

func (m *mailbox) take(match func(*delivery) bool) (taken []*delivery) {
	m.waiting = slices.DeleteFunc(m.waiting, func(d *delivery) bool {
		matches := match(d)
		if matches {
			taken = append(taken, d)
		}
		return matches
	})
	return taken
}
