package web

import (
	"sync"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/share"
	"github.com/patchbay-host/patchbay/registry"
)

// running counts the requests that are under way, since each holds a file descriptor.
type running struct {
	limit int

	mu       sync.Mutex
	all      int
	byPlugin map[string]int
}

// newRunning halves descriptors, because a full limit still admits as many again.
func newRunning(descriptors int) *running {
	return &running{limit: descriptors / 2, byPlugin: map[string]int{}}
}

// add counts a request until done is called.
func (r *running) add(plugin *registry.Principal) (done func(), err error) {
	key := plugin.Key()
	r.mu.Lock()
	defer r.mu.Unlock()
	if !share.Admits(r.limit, r.all, r.byPlugin[key]) {
		return nil, abi.Errorf(abi.RateLimited, "%d HTTP requests are under way already, %d of them for %s", r.all, r.byPlugin[key], plugin).
			Next("try again when some have ended")
	}
	r.all++
	r.byPlugin[key]++
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.all--
		r.byPlugin[key]--
		if r.byPlugin[key] == 0 {
			delete(r.byPlugin, key)
		}
	}, nil
}
