package sandbox

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/patchbay-host/patchbay/host/internal/native"
	"github.com/patchbay-host/patchbay/internal/base/cache"
	"github.com/patchbay-host/patchbay/internal/base/child"
	"github.com/tetratelabs/wazero"
)

// Cache is for the host's loader, which keeps its bundles beside the modules.
func (r *Runtime) Cache() *cache.Cache { return r.cache }

// load gets binary's code from the cache, or else has it compiled. Fresh code is
// loaded from memory, so nothing depends on the cache having kept it.
func (r *Runtime) load(ctx context.Context, binary []byte) (wazero.CompiledModule, error) {
	key := cache.Key("module", binary, fmt.Append(nil, "outline", r.config.TableEntries, runtime.GOOS, runtime.GOARCH))
	if parts := r.cache.Get(key); parts != nil {
		compiled, err := r.wazero.Load(ctx, native.Code{Module: parts[0], Key: parts[1], Native: parts[2]})
		if !errors.Is(err, native.ErrUnfit) {
			return compiled, err
		}
	}
	limits := child.Limits{Time: r.config.CompileTime, MemoryMiB: r.config.CompileMemoryMiB}
	code, err := native.Compile(ctx, binary, r.config.TableEntries, limits)
	if err != nil {
		return nil, err
	}
	r.cache.Put(key, code.Module, code.Key, code.Native)
	return r.wazero.Load(ctx, code)
}
