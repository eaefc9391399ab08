package host

import (
	"context"
	"sync"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/host/sandbox"
	"github.com/patchbay-host/patchbay/internal/clock"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

// plugin is one loaded version of a plugin, over all the instances it has had.
// Locks are taken in the order token, Host.mu, mu.
type plugin struct {
	host      *Host
	id        string
	manifest  *manifests.Manifest
	program   sandbox.Program
	principal *registry.Principal
	hooks     map[string]bool // declared, and not withheld
	env       sandbox.Env
	ctx       context.Context // carries the plugin to the services; ends at stop
	cancel    context.CancelFunc
	tasks     sync.WaitGroup
	stop      func() // ends the plugin, and waits for that

	// Whoever has put the token in may enter the guest, and use what follows.
	token   chan struct{}
	guest   sandbox.Guest // nil after a failure, until it is replaced
	scratch []byte
	output  [2][]byte // the unfinished line of each sandbox.Stream

	mu        sync.Mutex
	instance  context.Context // ends when the current instance is discarded
	discard   context.CancelFunc
	discarded int
	lastID    int64
	current   *call
	pending   map[int64]*call
	started   int // calls begun with call.start
	timers    map[int64]clock.Timer
	settings  map[string]string
	queue     queue
	health    health
	inFlight  int // calls that a successor must wait for
	successor *plugin
	drained   chan struct{}
}

type pluginKey struct{}

func (h *Host) newPlugin(pkg *Package, options Options, stopped func()) *plugin {
	m, catalogue := pkg.Manifest, h.registry.Catalogue
	p := &plugin{
		host: h, id: m.ID, manifest: m, program: pkg.program,
		principal: registry.NewPlugin(m.ID, options.Source, catalogue.Capabilities(m), options.Withheld),
		hooks:     map[string]bool{},
		token:     make(chan struct{}, 1),
		pending:   map[int64]*call{},
		timers:    map[int64]clock.Timer{},
	}
	for _, hook := range p.principal.Held(manifests.HookGrant) {
		p.hooks[hook] = true
	}
	memory := m.Limits.MemoryMiB << 20
	p.env = sandbox.Env{
		Budget:       sandbox.NewBudget(),
		MemoryBytes:  memory,
		MessageBytes: min(memory/catalogue.Bounds().MessagesPerMemory, catalogue.Bounds().MessageBytes),
		Now:          h.registry.Clock.Now,
		Call:         p.bridge,
		Print:        p.print,
	}
	p.ctx, p.cancel = context.WithCancel(context.WithValue(context.Background(), pluginKey{}, p))
	p.instance, p.discard = context.WithCancel(p.ctx)
	p.stop = sync.OnceFunc(func() {
		p.shutDown()
		stopped()
	})
	return p
}

// acquire waits for the token, and reports whether it got it.
func (p *plugin) acquire(ctx context.Context) bool {
	select {
	case p.token <- struct{}{}:
		return true
	case <-ctx.Done():
	case <-p.ctx.Done():
	}
	return false
}

func (p *plugin) release() { <-p.token }

// spawn runs task unless the plugin has stopped. The caller holds p.mu.
func (p *plugin) spawn(task func()) bool {
	if p.ctx.Err() != nil {
		return false
	}
	p.tasks.Go(task)
	return true
}

// instantiate starts a fresh guest. The caller holds the token.
func (p *plugin) instantiate() error {
	p.mu.Lock()
	if p.ctx.Err() != nil {
		p.mu.Unlock()
		return p.errStopped()
	}
	p.env.Budget.Reset(p.host.registry.Limits.StartBudget)
	p.mu.Unlock()
	guest, err := p.program.Start(p.env)
	p.flushOutput()
	if err != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.forgetInstance(err)
		return err
	}
	p.guest = guest
	return nil
}

// forgetInstance drops what only the discarded instance could have handled.
// The caller holds p.mu.
func (p *plugin) forgetInstance(cause error) {
	p.discard()
	p.instance, p.discard = context.WithCancel(p.ctx)
	p.discarded++
	p.started = 0
	for id, timer := range p.timers {
		timer.Stop()
		delete(p.timers, id)
	}
	for _, c := range p.pending {
		p.finish(c, outcome{err: abi.Errorf(abi.ProviderFailed, "plugin %s lost this call: %v", p.id, cause)})
	}
	p.queue.discard(func(d *delivery) bool { return d.wakeUp })
}

// replaceGuest closes the failed guest and, unless the plugin is suspended,
// starts another. It runs in the background, and releases the token.
func (p *plugin) replaceGuest(reconnect bool) {
	defer p.release()
	p.guest.Close()
	p.guest = nil
	if p.suspension() == "" && p.restart() && reconnect {
		p.host.replayConnections(p)
	}
}

// restart reports whether a fresh guest runs. The caller holds the token.
func (p *plugin) restart() bool {
	err := p.instantiate()
	if err != nil && p.ctx.Err() == nil {
		p.mu.Lock()
		p.suspend("it failed to restart: " + err.Error())
		p.mu.Unlock()
		p.announceSuspension()
	}
	return err == nil
}

func (p *plugin) errStopped() *abi.Error {
	return abi.Errorf(abi.OperationUnavailable, "plugin %s was unloaded or replaced", p.id)
}

// handOver gives waiting events, and later calls, to successor. The returned
// channel closes when no call is in flight.
func (p *plugin) handOver(successor *plugin) <-chan struct{} {
	p.mu.Lock()
	p.successor, p.drained = successor, make(chan struct{})
	if p.inFlight == 0 {
		close(p.drained)
	}
	waiting := p.queue.take(func(d *delivery) bool { return !d.wakeUp })
	p.mu.Unlock()
	for _, d := range waiting {
		if d.Topic != abi.Probe {
			successor.offer(d.Event)
		}
		d.done()
	}
	return p.drained
}

// land ends a call in flight.
func (p *plugin) land() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.inFlight--; p.inFlight == 0 && p.successor != nil {
		close(p.drained)
	}
}

func (p *plugin) shutDown() {
	p.mu.Lock()
	p.cancel()
	p.env.Budget.Shorten(0)
	p.mu.Unlock()

	p.token <- struct{}{} // never released
	p.mu.Lock()
	for _, c := range p.pending {
		p.finish(c, outcome{err: p.errStopped()})
	}
	p.forgetInstance(p.errStopped())
	p.queue.discard(func(*delivery) bool { return true })
	p.health.stopTimers()
	p.mu.Unlock()

	p.tasks.Wait()
	if p.guest != nil {
		p.guest.Close()
	}
	p.program.Close()
}
