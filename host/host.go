// Package host runs plugins: it loads them into the sandbox, delivers events,
// turns and operation calls to them under their budgets, and replaces the
// instances that misbehave.
//
// This package and those below it may change in any release.
// Programs should use the root package, abi and sdk/... instead.
package host

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/host/internal/loader"
	"github.com/patchbay-host/patchbay/host/sandbox"
	"github.com/patchbay-host/patchbay/internal/base/spare"
	"github.com/patchbay-host/patchbay/internal/catalogue/limits"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/registry"
)

// Config is what a Host needs besides its registry.
type Config struct {
	// CacheDir keeps compiled code. Empty means no cache.
	CacheDir string
	// ScriptEngine is the JavaScript engine's module. Empty means the built-in one.
	ScriptEngine []byte
	// TurnLimit and TotalMemoryMiB, if set, replace the catalogue's turnMs and totalMemoryMiB.
	TurnLimit      time.Duration
	TotalMemoryMiB int
	// OnHook and OnLog, if set, see each finished call of a plugin and each
	// line of its log. They run on a hook's time, so they must be quick.
	OnHook func(registry.HookRun)
	OnLog  func(LogLine)
}

// Host is the set of running plugins. It is safe for concurrent use.
type Host struct {
	config        Config
	registry      *registry.Registry
	limits        *limits.Limits
	runtime       *sandbox.Runtime
	loader        *loader.Loader
	memory        *memoryPool
	services      map[string]registry.Handler
	entries       *spare.Workers // for calls whose caller must be able to leave
	stopListening func()

	lineup  atomic.Pointer[lineup]
	watcher atomic.Pointer[func(pipeline.Question)]

	mu       sync.Mutex // guards changes to the lineup, and what follows
	expected []pipeline.Expected
	boards   map[string]news // the onConnect of each board that is there
	retiring map[*plugin]bool
	confined map[*plugin]bool
	closed   bool
	users    sync.WaitGroup // everything that may still touch the runtime
}

// New returns a host without plugins, and provides the operations through
// which plugins reach their log, settings, timers and pending calls.
func New(ctx context.Context, r *registry.Registry, config Config) (*Host, error) {
	if config.TurnLimit < 0 || config.TotalMemoryMiB < 0 {
		return nil, abi.Errorf(abi.InvalidInput, "the limits on a turn and on memory cannot be negative")
	}
	runtime, err := sandbox.NewRuntime(ctx, sandbox.Config{
		CacheDir:     config.CacheDir,
		CacheBytes:   r.Limits.CacheBytes,
		ModuleBytes:  r.Limits.ModuleBytes,
		TableEntries: r.Limits.TableEntries,
		StackBytes:   r.Limits.StackBytes,

		CompileTime:      r.Limits.Compile,
		CompileMemoryMiB: r.Limits.ChildMemoryMiB,
		Log:              r.Log,
	})
	if err != nil {
		return nil, err
	}
	config.TurnLimit = cmp.Or(config.TurnLimit, r.Limits.Turn)
	h := &Host{
		memory:   newMemoryPool(cmp.Or(config.TotalMemoryMiB, r.Limits.TotalMemoryMiB) << 20),
		config:   config,
		registry: r,
		limits:   r.Limits,
		runtime:  runtime,
		loader:   loader.New(r.Catalogue, runtime, config.ScriptEngine),
		services: services(),
		entries:  spare.New(),
		boards:   map[string]news{},
		retiring: map[*plugin]bool{},
		confined: map[*plugin]bool{},
	}
	h.setPlugins(nil)
	for name, handler := range h.services {
		r.ProvideCancellable(name, handler)
	}
	h.stopListening = r.Listen(h.route)
	return h, nil
}

// Close stops every plugin, and waits until none runs.
func (h *Host) Close() {
	h.stopListening()
	h.mu.Lock()
	h.closed = true
	stopping := slices.Clone(h.all())
	for p := range h.retiring {
		stopping = append(stopping, p)
	}
	for p := range h.confined {
		stopping = append(stopping, p)
	}
	h.retainRequired()
	h.setPlugins(nil)
	h.mu.Unlock()
	for _, p := range stopping {
		p.stop()
	}
	h.users.Wait()
	h.entries.Close()
	h.runtime.Close()
}

// use keeps the runtime open until done is called.
func (h *Host) use() (done func(), err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		return nil, errClosed()
	}
	h.users.Add(1)
	return h.users.Done, nil
}

func errClosed() error { return abi.Errorf(abi.OperationUnavailable, "the host has closed") }

func indexOf(plugins []*plugin, id string) int {
	return slices.IndexFunc(plugins, func(p *plugin) bool { return strings.EqualFold(p.id, id) })
}

func (h *Host) find(id string) (*plugin, error) {
	plugins := h.all()
	if at := indexOf(plugins, id); at >= 0 {
		return plugins[at], nil
	}
	return nil, registry.NotFound("plugin", id)
}

// announceChange says that some plugin has become available, or ceased to be.
func (h *Host) announceChange() { h.registry.Publish(registry.Event{Topic: registry.OffersChanged}) }

// Order moves the named plugins to the front of the turn pipeline, in the
// order given. It ignores ids that are not loaded.
func (h *Host) Order(ids []string) {
	rank := func(p *plugin) int {
		if at := slices.IndexFunc(ids, func(id string) bool { return strings.EqualFold(id, p.id) }); at >= 0 {
			return at
		}
		return len(ids)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.setPlugins(slices.SortedStableFunc(slices.Values(h.all()), func(a, b *plugin) int { return rank(a) - rank(b) }))
}
