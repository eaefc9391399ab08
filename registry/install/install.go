// Package install keeps the host's plugins: where each came from, the files and
// grants that the owner approved, and whether and in what order they run.
package install

import (
	"context"
	"io/fs"
	"slices"
	"sync"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/claim"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/store"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
)

// Loader runs plugins.
type Loader interface {
	// Prepare compiles the plugins of a folder, and grants them nothing.
	Prepare(context.Context, fs.FS) ([]Package, error)
	Unload(id string) error
	Order(ids []string)
	SetSettings(id string, values map[string]string) error
	// Running describes the running plugins, in turn order.
	Running() []Running
}

// Package is a compiled plugin. Start it or close it; closing it afterwards does nothing.
type Package struct {
	Manifest *manifests.Manifest
	// Start takes the place of a running plugin with the same id, which stays if it fails.
	Start func(source string, withheld []string, settings map[string]string) error
	Close func()
}

// Running is a plugin that runs, and how it fares.
type Running struct {
	Manifest                          *manifests.Manifest
	Principal                         *registry.Principal
	Settings                          map[string]string
	State, Reason                     string
	Overruns, Restarts, DroppedEvents int
}

// Config is what a Manager works with.
type Config struct {
	Store     *store.Store
	Approvals *approval.Queue
	Loader    Loader
	// Dir holds the approved files, and Trash the deleted ones. Without them,
	// nothing can be installed.
	Dir, Trash string
	// Watch calls onChange after each change to a folder, until ctx ends.
	Watch func(ctx context.Context, dir string, onChange func()) error
	// Erase deletes what a plugin has stored.
	Erase func(*store.Tx, *registry.Principal) error
	// GitHubAPI, if set, stands in for every GitHub host's API.
	GitHubAPI string
	// Expect, if set, is told of the enabled plugins after each change.
	Expect func([]pipeline.Expected)
	// MarkRequired, if set, records outside the store whether any of them is required.
	MarkRequired func(bool) error
}

// Manager provides the plugins.* operations.
type Manager struct {
	config    Config
	registry  *registry.Registry
	catalogue *manifests.Catalogue
	stop      context.CancelFunc
	restoring sync.WaitGroup

	// changing is held while plugins are started, stopped or recorded, and never
	// while a person is awaited, so that no request can keep the owner from
	// disabling a plugin. Starting and stopping publish, so a listener may read the
	// plugins, but must not change them.
	changing claim.Claim
	closed   bool // guarded by changing

	mu      sync.Mutex
	records records // replaced, never changed, and only by the holder of changing
	turn    *turn
}

// Open provides the operations, and starts the installed plugins in the background.
func Open(ctx context.Context, r *registry.Registry, config Config) (*Manager, error) {
	m := &Manager{config: config, registry: r, catalogue: r.Catalogue}
	stored, err := m.read(ctx)
	if err != nil {
		return nil, err
	}
	m.sweep(stored)
	m.show(stored)
	for name, handler := range map[string]registry.Handler{
		"plugins.list":         registry.Typed(m.list),
		"plugins.install":      registry.Typed(m.installQuietly),
		"plugins.installSteps": registry.TypedStream(m.installInSteps),
		"plugins.delete":       registry.Typed(m.delete),
		"plugins.enable":       registry.Typed(m.enable),
		"plugins.disable":      registry.Typed(m.disable),
		"plugins.require":      registry.Typed(m.require),
		"plugins.order":        registry.Typed(m.order),
		"plugins.set":          registry.Typed(m.set),
		"plugins.rollback":     registry.Typed(m.rollback),
		"plugins.develop":      registry.TypedStream(m.develop),
	} {
		// Punctual, so that a change that has begun is reported as it ended.
		r.ProvidePunctual(name, handler)
	}
	ctx, m.stop = context.WithCancel(context.WithoutCancel(ctx))
	m.restoreAll(ctx, stored)
	return m, nil
}

// Close waits for the change in progress, and refuses further ones.
func (m *Manager) Close() {
	m.stop()
	m.changing.TakeWhenFree()
	m.closed = true
	m.changing.Release()
	m.restoring.Wait()
}

// change runs work alone, on a copy of the records.
func (m *Manager) change(ctx context.Context, work func(records) error) error {
	if err := m.changing.Take(ctx); err != nil {
		return err
	}
	defer m.changing.Release()
	if m.closed {
		return abi.Errorf(abi.OperationUnavailable, "the host has closed")
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return work(slices.Clone(m.current()))
}

func (m *Manager) current() records {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.records
}

// show makes next the records, and brings the turn order and the offers into
// line. A plugin that is not running is offered too, so that callers learn why.
func (m *Manager) show(next records) {
	m.mu.Lock()
	before := m.records
	m.records = next
	m.mu.Unlock()

	desktop := m.registry.Desktop()
	for _, r := range before.active() {
		if !m.isRunning(r.ID) && next.find(r.ID) == nil {
			desktop.Withdraw(r.ID)
		}
	}
	var ids []string
	for _, r := range next.active() {
		ids = append(ids, r.ID)
		if !m.isRunning(r.ID) {
			desktop.Offer(r.placeholder())
		}
	}
	m.config.Loader.Order(ids)
	m.announce(next)
}

// turn is the right to install, delete or reload.
type turn struct {
	what  string
	ctx   context.Context
	brief bool
	ended chan struct{}
}

// takeTurn refuses while another request has the turn, since that may wait for
// a person. A reload is brief, and has nobody to try again, so it waits and is
// waited for.
func (m *Manager) takeTurn(ctx context.Context, what string, brief bool) (end func(), err error) {
	mine := &turn{what, ctx, brief, make(chan struct{})}
	for {
		m.mu.Lock()
		other := m.turn
		if other == nil {
			m.turn = mine
		}
		m.mu.Unlock()
		switch {
		case other == nil:
			return func() {
				m.mu.Lock()
				defer m.mu.Unlock()
				m.turn = nil
				close(mine.ended)
			}, nil
		case !brief && !other.brief && other.ctx.Err() == nil:
			return nil, abi.Errorf(abi.OperationUnavailable, "another %s is in progress, or waits for the owner", other.what).Next("try again when it has ended")
		}
		select {
		case <-other.ended:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

func closeAll(packages []Package) {
	for _, pkg := range packages {
		pkg.Close()
	}
}
