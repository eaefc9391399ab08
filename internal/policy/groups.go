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

// groups runs the plugins of the repositories that are in use.
type groups struct {
	registry *registry.Registry
	start    func(context.Context, *trust, trustedPlugin) (pipeline.Running, error)
	tasks    sync.WaitGroup

	mu      sync.Mutex // guards every group and member too
	byTrust map[*trust]*group
	closed  bool
}

// group is the plugins of one trust, from an event until they have been idle.
type group struct {
	trust   *trust
	members []*member
	// ctx ends when the group is stopped.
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

func newGroups(r *registry.Registry, start func(context.Context, *trust, trustedPlugin) (pipeline.Running, error)) *groups {
	return &groups{registry: r, start: start, byTrust: map[*trust]*group{}}
}

// use starts what does not run, without waiting, and keeps the group until release.
func (gs *groups) use(t *trust) (g *group, release func()) {
	gs.mu.Lock()
	defer gs.mu.Unlock()
	g = gs.byTrust[t]
	if g == nil {
		g = gs.assemble(t)
	}
	now := gs.registry.Clock.Now()
	g.users, g.lastUse = g.users+1, now
	for _, m := range g.members {
		isDue := m.failure == "" || now.Sub(m.failedAt) >= gs.registry.Limits.PolicyRetry
		if m.running == nil && m.starting == nil && isDue && !gs.closed {
			gs.begin(g, m)
		}
	}
	return g, func() {
		gs.mu.Lock()
		defer gs.mu.Unlock()
		g.users, g.lastUse = g.users-1, gs.registry.Clock.Now()
		if g.isDismissed && g.users == 0 {
			gs.stop(g)
		}
	}
}

// assemble is for a caller that holds gs.mu, as are begin and stop.
func (gs *groups) assemble(t *trust) *group {
	g := &group{trust: t, isDismissed: t.isReplaced.Load() || gs.closed}
	g.ctx, g.cancel = context.WithCancel(context.Background())
	for _, p := range t.Plugins {
		g.members = append(g.members, &member{trustedPlugin: p})
	}
	g.timer = gs.registry.Clock.AfterFunc(gs.registry.Limits.PolicyIdle, func() { gs.stopIfIdle(g) })
	gs.byTrust[t] = g
	return g
}

func (gs *groups) begin(g *group, m *member) {
	starting, done := make(chan struct{}), gs.registry.Busy()
	m.starting = starting
	gs.tasks.Go(func() {
		defer done()
		running, err := gs.start(g.ctx, g.trust, m.trustedPlugin)
		if !gs.settle(g, m, running, err) && running != nil {
			running.Stop()
		}
		close(starting)
		if err != nil && g.ctx.Err() == nil {
			gs.registry.Log.Error("a policy's plugin did not start", "plugin", g.trust.nameOf(m.trustedPlugin), "error", err)
		}
		gs.registry.Publish(registry.Event{Topic: changedTopic})
	})
}

// settle records how a start ended, and reports whether the group still wants the plugin.
func (gs *groups) settle(g *group, m *member, running pipeline.Running, err error) bool {
	gs.mu.Lock()
	defer gs.mu.Unlock()
	held := m.held
	m.starting, m.held = nil, nil
	switch {
	case g.ctx.Err() != nil:
		return false
	case err != nil:
		m.failure, m.failedAt = err.Error(), gs.registry.Clock.Now()
		return false
	}
	m.running, m.failure = running, ""
	for _, event := range held {
		running.Offer(event)
	}
	return true
}

func (gs *groups) stop(g *group) {
	if g.ctx.Err() != nil {
		return
	}
	g.cancel()
	g.timer.Stop()
	delete(gs.byTrust, g.trust)
	for _, m := range g.members {
		if running := m.running; running != nil {
			done := gs.registry.Busy()
			gs.tasks.Go(func() {
				defer done()
				running.Stop()
			})
		}
	}
}

func (gs *groups) stopIfIdle(g *group) {
	gs.mu.Lock()
	defer gs.mu.Unlock()
	left := gs.registry.Limits.PolicyIdle
	if g.users == 0 {
		left -= gs.registry.Clock.Now().Sub(g.lastUse)
	}
	if left <= 0 || g.ctx.Err() != nil {
		gs.stop(g)
		return
	}
	g.timer = gs.registry.Clock.AfterFunc(left, func() { gs.stopIfIdle(g) })
}

// dismiss stops the plugins of a trust that has ended, once their calls have.
func (gs *groups) dismiss(t *trust) {
	t.isReplaced.Store(true)
	gs.mu.Lock()
	defer gs.mu.Unlock()
	g := gs.byTrust[t]
	if g == nil {
		return
	}
	g.isDismissed = true
	if g.users == 0 {
		gs.stop(g)
	}
}

func (gs *groups) close() {
	gs.mu.Lock()
	gs.closed = true
	for _, g := range gs.byTrust {
		gs.stop(g)
	}
	gs.mu.Unlock()
	gs.tasks.Wait()
}

// await returns once no member with the hook is starting, or when a guard's patience or ctx ends.
func (gs *groups) await(ctx context.Context, g *group, hook string) {
	var starts []chan struct{}
	gs.mu.Lock()
	for _, m := range g.members {
		if m.starting != nil && m.holds(manifests.HookGrant+hook) {
			starts = append(starts, m.starting)
		}
	}
	gs.mu.Unlock()
	if starts == nil {
		return
	}
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	defer gs.registry.Clock.AfterFunc(gs.registry.Limits.GuardLoadWait, giveUp).Stop()
	for _, start := range starts {
		select {
		case <-start:
		case <-ctx.Done():
		}
	}
}

// lineup has every member, so that one which does not run is reported or, if it is required, denies.
func (gs *groups) lineup(g *group) []pipeline.Confined {
	gs.mu.Lock()
	defer gs.mu.Unlock()
	all := make([]pipeline.Confined, len(g.members))
	for i, m := range g.members {
		all[i] = pipeline.Confined{Running: m.running, Twin: m.twin()}
		all[i].ID, all[i].Required = g.trust.nameOf(m.trustedPlugin), m.holds(manifests.RequiredGrant)
		if m.running == nil {
			all[i].Hooks, all[i].Loading, all[i].Failure = m.hooks(), m.starting != nil, m.failure
		}
	}
	return all
}

func (gs *groups) offer(g *group, event registry.Event) {
	gs.mu.Lock()
	defer gs.mu.Unlock()
	for _, m := range g.members {
		if m.running != nil {
			m.running.Offer(event)
		} else if m.starting != nil && len(m.held) < gs.registry.Limits.PolicyHeldEvents {
			m.held = append(m.held, event)
		}
	}
}

func (gs *groups) statuses(t *trust) (all []client.PluginStatus) {
	gs.mu.Lock()
	g := gs.byTrust[t]
	gs.mu.Unlock()
	members := make([]pipeline.Confined, len(t.Plugins))
	if g != nil {
		members = gs.lineup(g)
	}
	for i, p := range t.Plugins {
		status := client.PluginStatus{ID: t.nameOf(p), Version: p.Version, State: "idle", Required: p.holds(manifests.RequiredGrant)}
		switch m := members[i]; {
		case m.Running != nil:
			status.State, status.Reason = m.Running.State()
		case m.Loading:
			status.State = "loading"
		case m.Failure != "":
			status.State, status.Reason = "failed", gs.registry.EvidentSecrets.Mask(m.Failure)
		}
		all = append(all, status)
	}
	return all
}
