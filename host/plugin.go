package host

import (
	"cmp"
	"sync"
	"sync/atomic"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/guard/rules"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

// plugin is one loaded version of a plugin, over all the instances it has had.
// It has no lock: each part guards itself.
type plugin struct {
	host        *Host
	id          string
	manifest    *manifests.Manifest
	made        bool
	rules       *rules.Set    // if set, it never has an instance
	wanted      *rules.Filter // if set, the only tool calls that wake it
	principal   *registry.Principal
	hooks       map[string]bool // declared, and not withheld
	needsScopes bool
	// messageBytes is the largest message, in either direction.
	messageBytes int
	settings     atomic.Pointer[map[string]string]
	ungreeted    atomic.Bool // its instance has yet to be told that it has started
	required     bool        // guarded by Host.mu; the lineup has the last word
	requiredSet  bool        // by Require, and so for its successors too

	// These hold state, and call no other part. The one exception is health,
	// which closes and opens the mailbox.
	tasks    *tasks
	calls    *calls
	mailbox  *mailbox
	health   *health
	usage    *usage
	traffic  traffic
	reporter *reporter

	// These do the work, with the parts above.
	runner  *runner
	courier *courier
	prober  *prober

	stopping sync.Once
}

// newPlugin returns a plugin without an instance. It counts as a user of the
// host until it has been stopped.
func (h *Host) newPlugin(pkg *Package, options Options) (*plugin, error) {
	if _, err := h.use(); err != nil {
		return nil, err
	}
	m := pkg.Manifest
	id := cmp.Or(options.confinedAs, m.ID)
	p := &plugin{
		host:         h,
		id:           id,
		manifest:     m,
		made:         pkg.Made,
		rules:        pkg.Rules,
		wanted:       pkg.calls,
		principal:    registry.NewPlugin(id, options.Source, h.registry.Catalogue.Capabilities(m), options.Withheld),
		hooks:        map[string]bool{},
		messageBytes: min(m.Limits.MemoryMiB<<20/h.limits.MessagesPerMemory, h.limits.MessageBytes),
		tasks:        newTasks(),
		calls:        newCalls(id, h.limits),
		mailbox:      &mailbox{registry: h.registry},
		reporter:     h.newReporter(id),
	}
	p.principal.Made, p.principal.Confined = pkg.Made, options.confinedAs != ""
	p.reporter.secrets = p.principal.Secrets
	for _, hook := range p.principal.Held(manifests.HookGrant) {
		p.hooks[hook] = true
	}
	p.required = p.principal.Holds(manifests.RequiredGrant)
	p.needsScopes = needsScopes(p.principal)
	p.runner = newRunner(p, pkg.program)
	p.courier = &courier{plugin: p}
	p.usage = newUsage(h.limits, h.registry.Clock, p.courier.wake)
	p.prober = &prober{plugin: p}
	p.health = &health{limits: h.limits, clock: h.registry.Clock, mailbox: p.mailbox, onResume: p.runner.resume}
	p.health.records, p.health.hookStreaks = map[origin]*overrunRecord{}, map[string]int{}
	return p, nil
}

// handOver gives waiting events, and later calls, to successor. The returned
// channel closes when no call is in flight. The caller holds Host.mu.
func (p *plugin) handOver(successor *plugin) <-chan struct{} {
	waiting := p.mailbox.takeEvents()
	drained := p.traffic.redirect(successor)
	for _, d := range waiting {
		if d.Topic != abi.Probe && d.Topic != abi.OnStart {
			successor.courier.offer(d.news)
		}
		d.release()
	}
	return drained
}

// interrupt ends the code that the plugin runs, and does not wait. Stop must follow.
func (p *plugin) interrupt() {
	p.tasks.cancel()
	p.calls.close()
}

// stop ends the plugin, and waits for that. It may be called again.
func (p *plugin) stop() {
	p.stopping.Do(func() {
		defer p.host.users.Done()
		p.tasks.cancel()
		p.health.stop()
		p.prober.stop()
		p.usage.stop()
		p.runner.halt()
		p.mailbox.close()
		p.tasks.wait()
		if p.rules == nil {
			p.runner.program.Close()
		}
	})
}

func (p *plugin) stopped() bool { return p.tasks.ctx.Err() != nil }

// announceSuspension does nothing for "", which means that none began.
func (p *plugin) announceSuspension(suspension string) {
	if suspension != "" {
		p.reporter.log("error", suspension)
		p.host.announceChange()
	}
}

func errStopped(id string) *abi.Error {
	return abi.Errorf(abi.OperationUnavailable, "plugin %s was unloaded or replaced", id)
}

func errUnavailable(id, reason string) *abi.Error {
	return abi.Errorf(abi.OperationUnavailable, "plugin %s is unavailable: %s", id, reason)
}
