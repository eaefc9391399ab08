package tree

import (
	"sync"
	"sync/atomic"
)

// helpers are the goroutines that scan the folders in one folder.
type helpers struct {
	spare   *atomic.Int32 // how many more the whole scan may start
	started *sync.WaitGroup
}

// do runs work itself if no helper is to spare.
func (h *helpers) do(work func()) {
	if h.spare.Add(-1) < 0 {
		h.spare.Add(1)
		work()
		return
	}
	if h.started == nil {
		h.started = new(sync.WaitGroup)
	}
	spare := h.spare
	h.started.Go(func() {
		work()
		spare.Add(1)
	})
}

// wait lends out its own place meanwhile, or the folders above a workspace would take them all.
func (h *helpers) wait() {
	if h.started != nil {
		h.spare.Add(1)
		h.started.Wait()
		h.spare.Add(-1)
	}
}
