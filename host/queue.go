package host

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

// delivery is an event or a wake-up that waits for its plugin.
type delivery struct {
	registry.Event
	// wakeUp marks what only the current instance understands. It is never
	// dropped, and ends with that instance.
	wakeUp bool
	callID int64 // of the cancelled call, for onCancel
	body   []byte
	// If set, these run under the plugin's mutex: proceed just before the entry,
	// which it can call off, and then just after it.
	proceed func() bool
	then    func()
	done    func() // releases whoever waits for the delivery; may be called again
}

// queue is a plugin's deliveries, oldest first. The plugin's mutex guards it.
type queue struct {
	waiting  []*delivery
	draining bool
	dropped  int
}

func (q *queue) take(match func(*delivery) bool) (taken []*delivery) {
	q.waiting = slices.DeleteFunc(q.waiting, func(d *delivery) bool {
		matches := match(d)
		if matches {
			taken = append(taken, d)
		}
		return matches
	})
	return taken
}

func (q *queue) discard(match func(*delivery) bool) int {
	taken := q.take(match)
	for _, d := range taken {
		d.done()
	}
	return len(taken)
}

func (d *delivery) droppable() bool { return !d.Keep && !d.wakeUp }

// hold keeps only what must survive a suspension, and lets nobody wait for it.
func (q *queue) hold() {
	q.dropped += q.discard((*delivery).droppable)
	for _, d := range q.waiting {
		d.done()
	}
}

// offer queues an event if the plugin asked for it and can work.
func (p *plugin) offer(event registry.Event) {
	if !p.hooks[event.Topic] || event.Only != nil && !event.Only(p.principal) ||
		event.Topic == abi.OnEvent && !p.principal.Holds(manifests.EventGrant+event.Name) {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.health.unable() == "" && p.successor == nil {
		p.enqueue(&delivery{Event: event})
	}
}

// enqueue never blocks. The caller holds p.mu.
func (p *plugin) enqueue(d *delivery) {
	if p.ctx.Err() != nil {
		return
	}
	d.done = p.host.registry.Busy()
	if idle, handled := d.done, d.Handled; handled != nil {
		handled.Add(1)
		d.done = sync.OnceFunc(func() {
			handled.Done()
			idle()
		})
	}
	q := &p.queue
	if d.Coalesce != "" {
		q.discard(func(older *delivery) bool { return older.Topic == d.Topic && older.Coalesce == d.Coalesce })
	}
	if q.waiting = append(q.waiting, d); len(q.waiting) > p.host.limits.QueueLength {
		if oldest := slices.IndexFunc(q.waiting, (*delivery).droppable); oldest >= 0 {
			q.waiting[oldest].done()
			q.waiting = slices.Delete(q.waiting, oldest, oldest+1)
			q.dropped++
		}
	}
	p.startDraining()
}

// startDraining runs the queue if it can run. The caller holds p.mu.
func (p *plugin) startDraining() {
	if p.health.suspended != "" {
		p.queue.hold()
	} else if !p.queue.draining {
		p.queue.draining = p.spawn(p.drain)
	}
}

// drain delivers until the queue is empty, so an idle plugin has no goroutine.
// It takes the token afresh for each entry, which lets turns in between.
func (p *plugin) drain() {
	for p.acquire(p.ctx) {
		d, more := p.next()
		if d == nil {
			p.release()
		} else {
			p.deliver(d)
		}
		if !more {
			return
		}
	}
}

func (p *plugin) next() (d *delivery, more bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if q := &p.queue; len(q.waiting) == 0 || p.health.suspended != "" {
		q.draining = false
		return nil, false
	}
	d, p.queue.waiting[0] = p.queue.waiting[0], nil
	if p.queue.waiting = p.queue.waiting[1:]; d.proceed != nil && !d.proceed() {
		d.done()
		return nil, true
	}
	if p.successor == nil {
		p.inFlight++
		done := d.done
		d.done = func() {
			p.land()
			done()
		}
	}
	return d, true
}

// deliver takes over the token. It does not wait for a hook that stays
// pending, which may need a later delivery in order to finish.
func (p *plugin) deliver(d *delivery) {
	c := &call{
		message: abi.Message{Name: d.Topic, JSON: d.JSON, Body: d.body},
		kind:    eventCall, budget: p.host.hookBudget, depth: d.Depth, began: time.Now(), id: d.callID,
	}
	if d.wakeUp {
		c.kind = wakeUpCall
	}
	finished := p.enter(c)
	p.mu.Lock()
	if d.then != nil {
		d.then()
	}
	awaiting := !finished && p.spawn(func() { p.conclude(d, c) })
	p.mu.Unlock()
	if !awaiting {
		p.conclude(d, c)
	}
}

func (p *plugin) conclude(d *delivery, c *call) {
	defer d.done()
	o := p.awaitHook(c)
	switch {
	case d.Topic == abi.Probe:
		p.probed(o)
	case d.Topic == abi.OnEvent && o.err == nil && len(o.json) > 0:
		o.err = p.sendReturned(d, o.json)
	}
	p.report(c, o, false)
}

// awaitHook waits out the rest of an entered hook's budget, if it is pending.
func (p *plugin) awaitHook(c *call) outcome {
	ctx, cancel := context.WithDeadline(p.ctx, c.began.Add(c.budget))
	defer cancel()
	return p.await(ctx, c, nil)
}

// sendReturned queues the commands that onEvent replied with. They pass the
// same door as boards.send; one that is refused does not stop the others.
func (p *plugin) sendReturned(d *delivery, reply []byte) *abi.Error {
	var returned struct{ Commands []json.RawMessage }
	if err := json.Unmarshal(reply, &returned); err != nil {
		return abi.Errorf(abi.InvalidOutput, `the reply is not {"commands": [...]}`)
	}
	if room := p.host.limits.BoardQueue; len(returned.Commands) > room {
		p.log("warn", "onEvent returned more commands than a board's queue holds; the rest were dropped")
		returned.Commands = returned.Commands[:room]
	}
	for _, command := range returned.Commands {
		input := map[string]any{"deviceId": d.Board, "command": command}
		if _, err := registry.Ask[registry.None](p.ctx, p.host.registry, p.principal, registry.SendOperation, input); err != nil {
			p.log("warn", "a command that onEvent returned was dropped: "+err.Error())
		}
	}
	return nil
}
