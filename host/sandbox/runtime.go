// Package sandbox runs metered WebAssembly on wazero, within limits of time,
// memory and stack. [Runtime.Compile] prepares a guest that speaks the ABI;
// [Runtime.CompileModule] and [Instance] are the layer beneath, for engines
// that speak it on a script's behalf.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strconv"
	"time"

	"github.com/patchbay-host/patchbay/host/internal/native"
	"github.com/patchbay-host/patchbay/host/meter"
	"github.com/patchbay-host/patchbay/internal/base/cache"
	"github.com/tetratelabs/wazero/api"
)

// Config sets the limits that every guest of a Runtime shares.
type Config struct {
	// CacheDir keeps metered and compiled code. Empty means no cache.
	CacheDir     string
	CacheBytes   int
	ModuleBytes  int
	TableEntries int
	StackBytes   int
	// CompileTime and CompileMemoryMiB bound the child process that compiles a
	// module, in a program that uses those. Zero means no limit.
	CompileTime      time.Duration
	CompileMemoryMiB int
	// Log, if set, gets one warning if the cache has a fault.
	Log *slog.Logger
}

// Runtime compiles and instantiates guests. It is safe for concurrent use.
type Runtime struct {
	config Config
	wazero *native.Engine
	cache  *cache.Cache
}

// NewRuntime returns a runtime with WASI and the ABI's imports linked.
func NewRuntime(ctx context.Context, config Config) (*Runtime, error) {
	r := &Runtime{config: config, wazero: native.NewEngine(ctx)}
	if config.CacheDir != "" {
		dir := filepath.Join(config.CacheDir, "meter-"+strconv.Itoa(meter.Version))
		r.cache = cache.Open(dir, config.CacheBytes, config.Log)
	}
	for _, link := range []func(context.Context) error{r.linkMeter, r.linkWASI, r.linkABI} {
		if err := link(ctx); err != nil {
			r.Close()
			return nil, err
		}
	}
	return r, nil
}

// Close frees compiled code. Every instance must be closed first.
func (r *Runtime) Close() {
	_ = r.wazero.Close(context.Background()) // it cannot fail, since no guest holds a file
}

// Import is a host function that guests can import.
type Import struct {
	Name                string
	Parameters, Results []api.ValueType
	// Call reads its parameters from stack and writes its results there. It
	// ends the guest by panicking with an error.
	Call func(guest *Instance, stack []uint64)
}

// ErrLinked is behind the error of a second Link under one name.
var ErrLinked = errors.New("the module has already been instantiated")

// Link offers imports under a module name. Each one tests the deadline before
// it runs, so that a loop of slow host calls cannot outlast it.
func (r *Runtime) Link(ctx context.Context, module string, imports []Import) error {
	if r.wazero.Module(module) != nil {
		return fmt.Errorf("link %s: %w", module, ErrLinked)
	}
	builder := r.wazero.NewHostModuleBuilder(module)
	for _, imp := range imports {
		builder.NewFunctionBuilder().WithGoFunction(api.GoFunc(func(ctx context.Context, stack []uint64) {
			guest := instanceOf(ctx)
			guest.CheckDeadline()
			imp.Call(guest, stack)
		}), imp.Parameters, imp.Results).Export(imp.Name)
	}
	if _, err := builder.Instantiate(ctx); err != nil {
		return fmt.Errorf("link %s: %w", module, err)
	}
	return nil
}

func (r *Runtime) linkMeter(ctx context.Context) error {
	return r.Link(ctx, meter.TickModule, []Import{{
		Name: meter.TickName,
		Call: func(guest *Instance, _ []uint64) { guest.checkStack() },
	}})
}
