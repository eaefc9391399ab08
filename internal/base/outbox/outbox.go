// Package outbox lets a provider settle what it has to tell while it holds its
// lock, and tell it after unlocking, so that a listener may call it back.
package outbox

import "sync"

// Outbox tells things one at a time, in the order in which they were added. It
// has no goroutine of its own, and is safe for concurrent use.
type Outbox struct {
	busy func() (done func())

	mu       sync.Mutex
	waiting  []func()
	flushing bool
	done     func() // nil unless something waits or is being told
}

// New returns an outbox that calls busy when it stops being empty, and done when
// all is told. With the registry's Busy, a host never looks idle between a change
// and its event.
func New(busy func() (done func())) *Outbox { return &Outbox{busy: busy} }

// Add queues tell. Call it under the lock that orders the change, and call Flush
// after unlocking.
func (o *Outbox) Add(tell func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.done == nil {
		o.done = o.busy()
	}
	o.waiting = append(o.waiting, tell)
}

// Flush tells what waits. The caller holds no lock and no claim.
//
// If a flush is under way, that one tells it, and Flush returns at once: it may
// have been called by one of that flush's listeners. So what must be done by the
// time an operation returns does not belong in an outbox.
func (o *Outbox) Flush() {
	o.mu.Lock()
	mine := !o.flushing && len(o.waiting) > 0
	if mine {
		o.flushing = true
	}
	o.mu.Unlock()
	if mine {
		o.tellAll()
	}
}

// Drain is Flush that waits until all that was added before it has been told.
// A listener must not call it.
func (o *Outbox) Drain() {
	told := make(chan struct{})
	o.Add(func() { close(told) })
	o.Flush()
	<-told
}

func (o *Outbox) tellAll() {
	finished := false
	defer func() {
		if !finished { // a listener panicked, which the host survives
			o.tellAll()
		}
	}()
	for tell := o.next(); tell != nil; tell = o.next() {
		tell()
	}
	finished = true
}

// next takes the oldest thing to tell. If there is none, it ends the flush.
func (o *Outbox) next() func() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.waiting) == 0 {
		o.done()
		o.waiting, o.flushing, o.done = nil, false, nil
		return nil
	}
	tell := o.waiting[0]
	o.waiting[0] = nil
	o.waiting = o.waiting[1:]
	return tell
}
