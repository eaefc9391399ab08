package host

import (
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/registry"
)

type timerInput struct {
	DelayMs int64
	Repeat  bool
}

type timerID struct {
	ID int64 `json:"id"`
}

func (p *plugin) setTimer(request *registry.Call, in timerInput) (timerID, error) {
	catalogue := p.host.registry.Catalogue
	delay := max(time.Duration(in.DelayMs)*time.Millisecond, catalogue.Bounds().TimerMin)
	if in.Repeat {
		delay = max(delay, catalogue.Bounds().IntervalMin)
	}
	// A short timer must not be a way around the limit on chains.
	depth := request.Depth
	if delay >= catalogue.Bounds().ChainReset {
		depth = 0
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.timers) >= p.host.limits.Timers {
		return timerID{}, abi.Errorf(abi.RateLimited, "plugin %s has %d timers set", p.id, len(p.timers)).Next("clear some with timers.clear")
	}
	id := timerID{p.nextID()}
	p.arm(id, delay, in.Repeat, depth)
	return id, nil
}

// arm schedules one delivery. A repeating timer is armed again only after it,
// so a slow plugin collects no backlog. The caller holds p.mu.
func (p *plugin) arm(id timerID, delay time.Duration, repeat bool, depth int) {
	d := &delivery{Event: registry.Event{Topic: abi.OnTimer, JSON: registry.MustEncode(id), Depth: depth}, wakeUp: true}
	d.proceed = func() bool {
		set := p.timers[id.ID] != nil
		if !repeat {
			delete(p.timers, id.ID)
		}
		return set
	}
	d.then = func() {
		if p.timers[id.ID] != nil {
			p.arm(id, delay, repeat, depth)
		}
	}
	p.timers[id.ID] = p.host.registry.Clock.AfterFunc(delay, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.timers[id.ID] != nil {
			p.enqueue(d)
		}
	})
}

type cleared struct {
	Cleared bool `json:"cleared"`
}

func (p *plugin) clearTimer(_ *registry.Call, in timerID) (cleared, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	timer := p.timers[in.ID]
	if timer != nil {
		timer.Stop()
		delete(p.timers, in.ID)
	}
	return cleared{timer != nil}, nil
}
