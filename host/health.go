package host

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/clock"
	"github.com/patchbay-host/patchbay/registry"
)

// health is whether a plugin gets work. The plugin's mutex guards it.
type health struct {
	// Each of these is a reason why not, or "".
	suspended, unconfigured, probed string

	streak      []string // what has overrun since it last answered in time
	suspensions int      // in a row
	resumeAt    time.Time
	resumeTimer clock.Timer
	probeTimer  clock.Timer

	overruns, droppedLines int
}

// unable is the plugin's own reason not to work, as opposed to the host's.
func (h *health) unable() string      { return cmp.Or(h.unconfigured, h.probed) }
func (h *health) unavailable() string { return cmp.Or(h.suspended, h.unable()) }

func (h *health) stopTimers() {
	for _, timer := range []clock.Timer{h.resumeTimer, h.probeTimer} {
		if timer != nil {
			timer.Stop()
		}
	}
}

// streakKey groups the calls whose success ends each other's streak. Hooks
// stand alone, or a healthy onJob would excuse an onTurnInput that always hangs.
func (c *call) streakKey() string {
	if c.kind == operationCall {
		return abi.OperationPrefix
	}
	return c.message.Name
}

func (h *health) answered(c *call) {
	if len(h.streak) == 0 {
		return
	}
	if h.streak = slices.DeleteFunc(h.streak, func(key string) bool { return key == c.streakKey() }); len(h.streak) == 0 {
		h.suspensions = 0
	}
}

// overran counts an overrun, and reports whether it suspended the plugin. The
// streak outlasts a suspension, so a plugin that still hangs costs one turn for
// each back-off. The caller holds p.mu.
func (p *plugin) overran(c *call) bool {
	h, limit := &p.health, p.host.limits.OverrunsToSuspend
	if p.ctx.Err() != nil {
		return false
	}
	h.overruns++
	if h.streak = append(h.streak, c.streakKey()); len(h.streak) < limit || h.suspended != "" {
		return false
	}
	h.streak = h.streak[len(h.streak)-limit:]
	p.suspend(fmt.Sprintf("%d overruns in a row, the last in %s", limit, c.message.Name))
	return true
}

// suspend starts a back-off. The caller holds p.mu, and then announces it.
func (p *plugin) suspend(cause string) {
	h, r := &p.health, p.host.registry
	pause := min(r.Limits.Suspension<<min(h.suspensions, 16), r.Limits.MaxSuspension)
	h.suspensions++
	h.suspended, h.resumeAt = fmt.Sprintf("suspended for %s after %s", pause, cause), r.Clock.Now().Add(pause)
	h.resumeTimer = r.Clock.AfterFunc(pause, p.resume)
	p.queue.hold()
}

func (p *plugin) announceSuspension() {
	p.log("error", p.suspension())
	p.host.registry.Publish(registry.Event{Topic: registry.OffersChanged})
}

func (p *plugin) resume() {
	if !p.acquire(p.ctx) {
		return
	}
	defer p.release()
	p.mu.Lock()
	p.health.suspended = ""
	p.mu.Unlock()
	if p.guest == nil && !p.restart() {
		return
	}
	p.log("info", "resumed")
	p.host.replayConnections(p)
	p.mu.Lock()
	for _, d := range p.queue.waiting { // held deliveries count as work again
		busy, done := p.host.registry.Busy(), d.done
		d.done = func() {
			done()
			busy()
		}
	}
	p.startDraining()
	p.mu.Unlock()
	p.host.registry.Publish(registry.Event{Topic: registry.OffersChanged})
}

func (p *plugin) suspension() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.health.suspended
}

func (p *plugin) unavailable() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.health.unavailable()
}

func (p *plugin) probeSaysAvailable() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.health.unable() == ""
}

func (p *plugin) errUnavailable(reason string) *abi.Error {
	return abi.Errorf(abi.OperationUnavailable, "plugin %s is unavailable: %s", p.id, reason)
}

// probe asks the plugin whether it can work, and waits for the answer.
func (p *plugin) probe() {
	var answered sync.WaitGroup
	p.queueProbe(&answered)
	answered.Wait()
}

// queueProbe also sets the time of the next one.
func (p *plugin) queueProbe(answered *sync.WaitGroup) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.hooks[abi.Probe] || p.ctx.Err() != nil {
		return
	}
	if p.health.probeTimer != nil {
		p.health.probeTimer.Stop()
	}
	r := p.host.registry
	p.health.probeTimer = r.Clock.AfterFunc(r.Limits.ProbeInterval, func() { p.queueProbe(nil) })
	p.enqueue(&delivery{Event: registry.Event{Topic: abi.Probe, Coalesce: abi.Probe, Keep: true, Handled: answered}})
}

// probed takes anything but a plain yes for a no.
func (p *plugin) probed(o outcome) {
	var answer struct {
		Available bool
		Reason    string
	}
	reason := ""
	switch {
	case o.skipped:
		return
	case o.err != nil:
		reason = "probe failed: " + o.err.Message
	case json.Unmarshal(o.json, &answer) != nil || !answer.Available:
		reason = cmp.Or(text.CutBytes(answer.Reason, p.host.limits.LogLineBytes), `probe did not answer {"available": true}`)
	}
	p.mu.Lock()
	before := p.health.probed
	p.health.probed = reason
	p.mu.Unlock()
	if reason == before {
		return
	}
	if reason == "" {
		p.host.replayConnections(p)
	} else {
		p.log("warn", "unavailable: "+reason)
	}
	p.host.registry.Publish(registry.Event{Topic: registry.OffersChanged})
}
