package registry

import (
	"context"
	"sync"

	"github.com/patchbay-host/patchbay/abi"
)

// work counts what the host has taken on in the background.
type work struct {
	mu    sync.Mutex
	count int
	idle  chan struct{} // closed when count next reaches zero
}

// Busy marks background work, such as a running job or an undelivered event,
// until the first call of done. Work that causes more must mark that first.
func (r *Registry) Busy() (done func()) {
	w := &r.work
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.count++; w.count == 1 {
		w.idle = make(chan struct{})
	}
	return sync.OnceFunc(func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.count--; w.count == 0 {
			close(w.idle)
		}
	})
}

// Settle waits until no background work remains. Timers that are not yet due,
// and jobs that wait for confirmation, are not work.
func (r *Registry) Settle(ctx context.Context) error {
	r.work.mu.Lock()
	idle := r.work.idle
	r.work.mu.Unlock()
	if idle == nil {
		return nil
	}
	select {
	case <-idle:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Deeper returns the depth of a job or plugin call that something at depth
// causes, or refuses if the chain has grown too long.
func (r *Registry) Deeper(depth int) (int, error) {
	if limit := r.Limits.ChainDepth; depth >= limit {
		return 0, abi.Errorf(abi.RateLimited, "a chain of %d jobs or plugin calls, each caused by the one before, ends here", limit).
			With("chainDepth", limit).Next("look for a plugin that reacts to its own work")
	}
	return depth + 1, nil
}
