// Package install keeps the host's plugins: where each came from, the files and
// grants that the owner approved, and whether and in what order they run.
package install

import (
	"context"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/claim"
	"github.com/patchbay-host/patchbay/internal/base/cores"
	"github.com/patchbay-host/patchbay/internal/base/secret"
	"github.com/patchbay-host/patchbay/internal/base/store"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/guard/rules"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
)

// Loader runs plugins.
type Loader interface {
	// Prepare compiles the plugins of a folder, and grants them nothing.
	Prepare(context.Context, fs.FS) ([]Package, error)
	// Needs lists the files of a folder that Prepare would use.
	Needs(context.Context, fs.FS) ([]string, error)
	Unload(id string) error
	Order(ids []string)
	SetSettings(id string, values map[string]string) error
	// CheckSettings applies the patterns of a plugin that is not running. Kept has its present values.
	CheckSettings(m *manifests.Manifest, values, kept map[string]string) error
	// Running describes the running plugins, in turn order.
	Running() []Running
}

// Package is a compiled plugin. Start it or close it. Closing it while it starts
// interrupts that; closing it afterwards does nothing.
type Package struct {
	Manifest *manifests.Manifest
	// Rules is nil unless it is a plugin of rules.
	Rules *rules.Set
	// Start takes the place of a running plugin with the same id, which stays if it fails.
	Start func(source string, withheld []string, settings map[string]string) error
	Close func()
}

// Running is a plugin that runs, and how it fares.
type Running struct {
	Manifest                          *manifests.Manifest
	Principal                         *registry.Principal
	Rules                             *rules.Set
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
	// SecretsFile keeps the values of secret settings. Without it, they stay in memory.
	SecretsFile string
	// Watch calls onChange after each change to a folder, until ctx ends.
	Watch func(ctx context.Context, dir string, onChange func()) error
	// Erase deletes what a plugin has stored.
	Erase func(*store.Tx, *registry.Principal) error
	// Storage has the values that a plugin has stored.
	Storage Storage
	// GitHubAPI, if set, stands in for every GitHub host's API.
	GitHubAPI string
	// Expect, if set, is told of the enabled plugins after each change.
	Expect func([]pipeline.Expected)
	// MarkRequired, if set, records outside the store whether any of them is required.
	MarkRequired func(bool) error
	// MarkMasking, if set, records there whether any of them holds secrets.maskOutput.
	MarkMasking func(bool) error
}

// Manager provides the plugins.* operations.
type Manager struct {
	config    Config
	registry  *registry.Registry
	catalogue *manifests.Catalogue
	open      context.Context // ends when Close begins
	stop      context.CancelCauseFunc

	// replacing has the installs and rollbacks, from the owner's question on.
	replacing line
	// working has whatever starts, stops or configures plugins. No person is
	// awaited there. That work publishes, so a listener may read the plugins, but
	// must not change them.
	working line
	// changing is held while the records change, which waits for the disk and for no plugin.
	changing claim.Claim
	closed   bool         // guarded by changing
	vault    *secret.File // guarded by changing

	compilers chan struct{} // a slot for each background start that compiles
	installs  atomic.Int64  // those under way that the owner did not ask for

	// acceptedSigners has, by lower-case id, the signer that the owner allows a plugin's next
	// version. It is not stored, so that one which is never used does not stay open for ever.
	acceptedSigners sync.Map

	mu      sync.Mutex
	records records // replaced, never changed, and only by the holder of changing
}

// Open provides the operations, and starts the installed plugins in the background.
func Open(ctx context.Context, r *registry.Registry, config Config) (*Manager, error) {
	m := &Manager{config: config, registry: r, catalogue: r.Catalogue, compilers: make(chan struct{}, cores.Count)}
	stored, err := m.read(ctx)
	if err != nil {
		return nil, err
	}
	if err := m.readSecrets(stored); err != nil {
		return nil, err
	}
	m.sweep(stored)
	m.emptyOldTrash(ctx)
	m.open, m.stop = context.WithCancelCause(context.WithoutCancel(ctx))
	m.show(stored)
	m.offer(stored.active().ids())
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
		"plugins.acceptSigner": registry.Typed(m.acceptSigner),
		"plugins.grant":        registry.Typed(m.grant),
		"plugins.outdated":     registry.Typed(m.outdated),
		"plugins.storage":      registry.Typed(m.showStorage),
		"plugins.trash":        registry.Typed(m.listTrash),
		"plugins.develop":      registry.TypedStream(m.develop),
	} {
		// Cancellable, so that a change that has begun is reported as it ended.
		r.ProvideCancellable(name, handler)
	}
	for _, id := range stored.active().ids() {
		m.restore(id, nil)
	}
	return m, nil
}

// Close interrupts slow work, waits for what is being recorded, and refuses
// further changes. It may be called again.
func (m *Manager) Close() {
	m.stop(abi.Errorf(abi.OperationUnavailable, "the host has closed"))
	places := m.working.all()
	for _, p := range places {
		m.interrupt(p, p.ids, context.Cause(m.open))
	}
	_ = awaitAll(context.Background(), places) // which only a context can fail
	m.changing.TakeWhenFree()
	defer m.changing.Release()
	if !m.closed {
		// Folders under development end with the host.
		m.noteRequired(slices.DeleteFunc(slices.Clone(m.current()), func(r record) bool { return r.Development }))
	}
	m.closed = true
}

// edit turns a copy of the records into the next ones. It is quick.
type edit func(records) (records, error)

// editing is an edit of one plugin, which the caller holds.
func editing(id string, do func(*record)) edit {
	return func(next records) (records, error) {
		do(next.find(id))
		return next, nil
	}
}

// change applies an edit alone, in memory.
func (m *Manager) change(ctx context.Context, do edit) error {
	if err := m.changing.Take(ctx); err != nil {
		return err
	}
	defer m.changing.Release()
	if m.closed {
		return context.Cause(m.open)
	}
	next, err := do(slices.Clone(m.current()))
	if err == nil {
		m.show(next)
	}
	return err
}

// save is change for an edit that lasts. The removed plugins lose what they have stored.
func (m *Manager) save(ctx context.Context, removed records, do edit) error {
	return m.change(ctx, func(next records) (records, error) {
		next, err := do(next)
		if err != nil {
			return nil, err
		}
		return next, m.writeWithSecrets(next, removed)
	})
}

func (m *Manager) current() records {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.records
}

// show makes next the records, and brings the turn order into line.
func (m *Manager) show(next records) {
	m.mu.Lock()
	m.records = next
	m.mu.Unlock()
	m.config.Loader.Order(next.active().ids())
	m.announce(next)
}

// offer stands in for those of ids that do not run, so that callers learn why.
// The caller holds the plugins, or one could start meanwhile and be hidden.
func (m *Manager) offer(ids []string) {
	for _, id := range ids {
		switch r := m.current().find(id); {
		case m.isRunning(id):
		case r == nil:
			m.registry.Desktop().Withdraw(id)
		default:
			m.registry.Desktop().Offer(r.placeholder())
		}
	}
}

// refresh tells the pipeline and callers that plugins have started or stopped.
// The caller holds them.
func (m *Manager) refresh(ids []string) {
	// It fails only once the host has closed.
	_ = m.change(context.Background(), func(same records) (records, error) { return same, nil })
	m.offer(ids)
}

func closeAll(packages []Package) {
	for _, pkg := range packages {
		pkg.Close()
	}
}
