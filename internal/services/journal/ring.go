package journal

import "sync"

// ring keeps the newest items, numbered from 1. Adding one does not allocate.
type ring[T any] struct {
	mu    sync.Mutex
	items []T
	added int
	grown chan struct{} // if not nil, closed by the next add
}

func (r *ring[T]) add(item T) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.items[r.added%len(r.items)] = item
	if r.added++; r.grown != nil {
		close(r.grown)
		r.grown = nil
	}
}

// after returns the items that follow number seen, the number of the last, and
// a channel that closes when there is another.
func (r *ring[T]) after(seen int) (items []T, last int, grown <-chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for n := max(seen, r.added-len(r.items)); n < r.added; n++ {
		items = append(items, r.items[n%len(r.items)])
	}
	if r.grown == nil {
		r.grown = make(chan struct{})
	}
	return items, r.added, r.grown
}
