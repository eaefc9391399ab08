package registry

import (
	"maps"
	"sync"
	"time"
)

// Rates enforces sliding-window limits by key. The zero value is ready.
type Rates struct {
	mu      sync.Mutex
	expiry  map[string][]time.Time // when each counted call leaves its window
	sweepAt int
}

// Take counts a call at now and returns 0, unless calls have been counted
// within window: then it returns how long until one more fits.
func (r *Rates) Take(key string, now time.Time, calls int, window time.Duration) time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	counted := r.expiry[key]
	for len(counted) > 0 && !counted[0].After(now) {
		counted = counted[1:]
	}
	if len(counted) >= calls {
		return counted[0].Sub(now)
	}
	if len(r.expiry) >= r.sweepAt {
		r.sweep(now)
	}
	r.expiry[key] = append(counted, now.Add(window))
	return 0
}

// sweep forgets idle keys each time their number has doubled.
func (r *Rates) sweep(now time.Time) {
	if r.expiry == nil {
		r.expiry = map[string][]time.Time{}
	}
	maps.DeleteFunc(r.expiry, func(_ string, counted []time.Time) bool { return !counted[len(counted)-1].After(now) })
	r.sweepAt = 2*len(r.expiry) + 16
}
