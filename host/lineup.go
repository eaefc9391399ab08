package host

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

// lineup is the plugins as a pipeline sees them: those that run, and those that
// should. It never changes; the host replaces it.
type lineup struct {
	running []*plugin // in turn order
	// participants has the absent ones first, so that a required one denies before
	// another plugin has done anything.
	participants []participant
	loading      bool // whether any participant is loading
	replaced     chan struct{}
}

// participant is a plugin that a pipeline asks, or would ask if it were running.
type participant struct {
	pipeline.Expected
	plugin   *plugin        // nil if it does not run
	rules    pipeline.Rules // if set, these answer, and no guest does
	reporter *reporter
}

func (s *participant) has(hook string) bool {
	if s.plugin != nil {
		return s.plugin.hooks[hook]
	}
	return slices.Contains(s.Hooks, hook) || s.AnyHook && (s.Loading || s.Required)
}

// absence is why a participant is not running.
func (s *participant) absence() string {
	switch {
	case s.Loading:
		return "it is still loading"
	case s.Failure != "":
		return "it did not load: " + s.Failure
	}
	return "it is being stopped or replaced"
}

// Expect tells the host which plugins the owner has enabled. It is for
// patchbay's own installer.
func (h *Host) Expect(expected []pipeline.Expected) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.expected = expected
	h.setPlugins(h.all())
}

// Require says whether a plugin fails closed. One whose manifest proposes that
// does at first, unless the grant "required" was withheld. What is said here
// holds for the versions that replace it. For an installed plugin, the owner's
// choice stands instead.
func (h *Host) Require(id string, required bool) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	at := indexOf(h.all(), id)
	if at < 0 {
		return registry.NotFound("plugin", id)
	}
	h.all()[at].required, h.all()[at].requiredSet = required, true
	h.setPlugins(h.all())
	return nil
}

func (h *Host) all() []*plugin { return h.lineup.Load().running }

// setPlugins replaces the lineup. The caller holds h.mu.
func (h *Host) setPlugins(running []*plugin) {
	next := &lineup{running: running, replaced: make(chan struct{})}
	expected := map[string]pipeline.Expected{}
	for _, e := range h.expected {
		expected[strings.ToLower(e.ID)] = e
		next.loading = next.loading || e.Loading
		if indexOf(running, e.ID) < 0 {
			next.participants = append(next.participants, participant{Expected: e, reporter: h.newReporter(e.ID)})
		}
	}
	for _, p := range running {
		e, installed := expected[strings.ToLower(p.id)]
		if !installed {
			e.Required = p.required
		}
		e.ID = p.id
		s := participant{Expected: e, plugin: p, reporter: p.reporter}
		if p.rules != nil {
			s.rules = p.rules
		}
		next.participants = append(next.participants, s)
	}
	if before := h.lineup.Swap(next); before != nil {
		close(before.replaced)
	}
}

// retainRequired expects only the required plugins from now on, so that a host
// which has closed goes on denying what they guarded. The caller holds h.mu.
func (h *Host) retainRequired() {
	h.expected = nil
	for _, s := range h.lineup.Load().participants {
		if s.plugin != nil {
			s.Hooks, s.AnyHook = s.plugin.principal.Held(manifests.HookGrant), false
		}
		if s.Required {
			h.expected = append(h.expected, pipeline.Expected{ID: s.ID, Required: true, Hooks: s.Hooks, AnyHook: s.AnyHook})
		}
	}
}

// awaitLoading returns the lineup once no plugin with hook is loading, or as it
// stands when patience or ctx ends.
func (h *Host) awaitLoading(ctx context.Context, hook string, patience time.Duration) *lineup {
	awaited := func(s participant) bool { return s.Loading && s.has(hook) }
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	defer h.registry.Clock.AfterFunc(patience, giveUp).Stop()
	for {
		current := h.lineup.Load()
		if ctx.Err() != nil || !slices.ContainsFunc(current.participants, awaited) {
			return current
		}
		select {
		case <-current.replaced:
		case <-ctx.Done():
		}
	}
}
