package policy

import (
	"context"
	"sync"
	"time"

	"github.com/patchbay-host/patchbay/internal/base/clock"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// crews runs the plugins of the repositories that are in use.
type crews struct {
	registry *registry.Registry
	start    func(context.Context, *trust, trustedPlugin) (pipeline.Running, error)
	tasks    sync.WaitGroup

	mu      sync.Mutex // guards every crew and member too
	byTrust map[*trust]*crew
	closed  bool
}

// crew is the plugins of one trust, from an event until they have been idle.
type crew struct {
	trust   *trust
	members []*member
	// ctx ends when the crew is stopped.
	ctx    context.Context
	cancel context.CancelFunc

	users   int
	lastUse time.Time
	timer   clock.Timer
	// isDismissed means that its last user stops it.
	isDismissed bool
}

type member struct {
	trustedPlugin
	// starting is nil unless it starts, and is closed afterwards.
	starting chan struct{}
	held     []registry.Event
	running  pipeline.Running
	failure  string
	failedAt time.Time
}

func newCrews(r *registry.Registry, start func(context.Context, *trust, trustedPlugin) (pipeline.Running, error)) *crews {
	return &crews{registry: r, start: start, byTrust: map[*trust]*crew{}}
}

// use starts what does not run, without waiting, and keeps the crew until release.
func (cs *crews) use(t *trust) (c *crew, release func()) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	c = cs.byTrust[t]
	if c == nil {
		c = cs.assemble(t)
	}
	now := cs.registry.Clock.Now()
	c.users, c.lastUse = c.users+1, now
	for _, m := range c.members {
		isDue := m.failure == "" || now.Sub(m.failedAt) >= cs.registry.Limits.PolicyRetry
		if m.running == nil && m.starting == nil && isDue && !cs.closed {
			cs.begin(c, m)
		}
	}
	return c, func() {
		cs.mu.Lock()
		defer cs.mu.Unlock()
		c.users, c.lastUse = c.users-1, cs.registry.Clock.Now()
		if c.isDismissed && c.users == 0 {
			cs.stop(c)
		}
	}
}

// assemble is for a caller that holds cs.mu, as are begin and stop.
func (cs *crews) assemble(t *trust) *crew {
	c := &crew{trust: t, isDismissed: t.isReplaced.Load() || cs.closed}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	for _, p := range t.Plugins {
		c.members = append(c.members, &member{trustedPlugin: p})
	}
	c.timer = cs.registry.Clock.AfterFunc(cs.registry.Limits.PolicyIdle, func() { cs.stopIfIdle(c) })
	cs.byTrust[t] = c
	return c
}

func (cs *crews) begin(c *crew, m *member) {
	starting, done := make(chan struct{}), cs.registry.Busy()
	m.starting = starting
	cs.tasks.Go(func() {
		defer done()
		running, err := cs.start(c.ctx, c.trust, m.trustedPlugin)
		if !cs.settle(c, m, running, err) && running != nil {
			running.Stop()
		}
		close(starting)
		if err != nil && c.ctx.Err() == nil {
			cs.registry.Log.Error("a policy's plugin did not start", "plugin", c.trust.nameOf(m.trustedPlugin), "error", err)
		}
		cs.registry.Publish(registry.Event{Topic: changedTopic})
	})
}

// settle records how a start ended, and reports whether the crew still wants the plugin.
func (cs *crews) settle(c *crew, m *member, running pipeline.Running, err error) bool {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	held := m.held
	m.starting, m.held = nil, nil
	switch {
	case c.ctx.Err() != nil:
		return false
	case err != nil:
		m.failure, m.failedAt = err.Error(), cs.registry.Clock.Now()
		return false
	}
	m.running, m.failure = running, ""
	for _, event := range held {
		running.Offer(event)
	}
	return true
}

func (cs *crews) stop(c *crew) {
	if c.ctx.Err() != nil {
		return
	}
	c.cancel()
	c.timer.Stop()
	delete(cs.byTrust, c.trust)
	for _, m := range c.members {
		if running := m.running; running != nil {
			done := cs.registry.Busy()
			cs.tasks.Go(func() {
				defer done()
				running.Stop()
			})
		}
	}
}

func (cs *crews) stopIfIdle(c *crew) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	left := cs.registry.Limits.PolicyIdle
	if c.users == 0 {
		left -= cs.registry.Clock.Now().Sub(c.lastUse)
	}
	if left <= 0 || c.ctx.Err() != nil {
		cs.stop(c)
		return
	}
	c.timer = cs.registry.Clock.AfterFunc(left, func() { cs.stopIfIdle(c) })
}

// dismiss stops the plugins of a trust that has ended, once their calls have.
func (cs *crews) dismiss(t *trust) {
	t.isReplaced.Store(true)
	cs.mu.Lock()
	defer cs.mu.Unlock()
	c := cs.byTrust[t]
	if c == nil {
		return
	}
	c.isDismissed = true
	if c.users == 0 {
		cs.stop(c)
	}
}

func (cs *crews) close() {
	cs.mu.Lock()
	cs.closed = true
	for _, c := range cs.byTrust {
		cs.stop(c)
	}
	cs.mu.Unlock()
	cs.tasks.Wait()
}

// await returns once no member with the hook is starting, or when a guard's patience or ctx ends.
func (cs *crews) await(ctx context.Context, c *crew, hook string) {
	var starts []chan struct{}
	cs.mu.Lock()
	for _, m := range c.members {
		if m.starting != nil && m.holds(manifests.HookGrant+hook) {
			starts = append(starts, m.starting)
		}
	}
	cs.mu.Unlock()
	if starts == nil {
		return
	}
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	defer cs.registry.Clock.AfterFunc(cs.registry.Limits.GuardLoadWait, giveUp).Stop()
	for _, start := range starts {
		select {
		case <-start:
		case <-ctx.Done():
		}
	}
}

// lineup has every member, so that one which does not run is reported or, if it is required, denies.
func (cs *crews) lineup(c *crew) []pipeline.Confined {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	all := make([]pipeline.Confined, len(c.members))
	for i, m := range c.members {
		all[i] = pipeline.Confined{Running: m.running, Twin: m.twin()}
		all[i].ID, all[i].Required = c.trust.nameOf(m.trustedPlugin), m.holds(manifests.RequiredGrant)
		if m.running == nil {
			all[i].Hooks, all[i].Loading, all[i].Failure = m.hooks(), m.starting != nil, m.failure
		}
	}
	return all
}

func (cs *crews) offer(c *crew, event registry.Event) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for _, m := range c.members {
		if m.running != nil {
			m.running.Offer(event)
		} else if m.starting != nil && len(m.held) < cs.registry.Limits.PolicyHeldEvents {
			m.held = append(m.held, event)
		}
	}
}

func (cs *crews) statuses(t *trust) (all []client.PluginStatus) {
	cs.mu.Lock()
	c := cs.byTrust[t]
	cs.mu.Unlock()
	members := make([]pipeline.Confined, len(t.Plugins))
	if c != nil {
		members = cs.lineup(c)
	}
	for i, p := range t.Plugins {
		status := client.PluginStatus{ID: t.nameOf(p), Version: p.Version, State: "idle", Required: p.holds(manifests.RequiredGrant)}
		switch m := members[i]; {
		case m.Running != nil:
			status.State, status.Reason = m.Running.State()
		case m.Loading:
			status.State = "loading"
		case m.Failure != "":
			status.State, status.Reason = "failed", cs.registry.EvidentSecrets.Mask(m.Failure)
		}
		all = append(all, status)
	}
	return all
}
