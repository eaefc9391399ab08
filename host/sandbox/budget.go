package sandbox

import (
	"errors"
	"sync/atomic"
	"time"
)

// ErrOverrun is why a guest that outran its budget was ended.
var ErrOverrun = errors.New("ran past its budget")

// epoch makes a deadline one integer on the monotonic clock.
var epoch = time.Now()

// Budget is the time that one entry into a guest may take. Any goroutine may
// shorten it while the guest runs.
type Budget struct {
	deadline  atomic.Int64 // since epoch
	shortened chan struct{}
}

// NewBudget returns a budget that has run out. One serves many entries.
func NewBudget() *Budget { return &Budget{shortened: make(chan struct{}, 1)} }

// Reset grants d from now.
func (b *Budget) Reset(d time.Duration) { b.deadline.Store(int64(time.Since(epoch) + d)) }

// Shorten leaves at most d from now.
func (b *Budget) Shorten(d time.Duration) {
	limit := int64(time.Since(epoch) + d)
	for old := b.deadline.Load(); limit < old && !b.deadline.CompareAndSwap(old, limit); {
		old = b.deadline.Load()
	}
	select {
	case b.shortened <- struct{}{}:
	default:
	}
}

// Left is the time that remains; it is negative after the deadline.
func (b *Budget) Left() time.Duration { return time.Duration(b.deadline.Load()) - time.Since(epoch) }

// Wait blocks the guest's goroutine until done closes, and reports whether
// that happened within the budget.
func (b *Budget) Wait(done <-chan struct{}) bool {
	timer := time.NewTimer(b.Left())
	defer timer.Stop()
	for {
		select {
		case <-done:
			return true
		case <-timer.C:
			return false
		case <-b.shortened:
			timer.Reset(b.Left())
		}
	}
}

func (b *Budget) sleep(d time.Duration) {
	woke := make(chan struct{})
	defer time.AfterFunc(d, func() { close(woke) }).Stop()
	b.Wait(woke)
}
