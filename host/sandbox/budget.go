package sandbox

import (
	"errors"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/patchbay-host/patchbay/internal/base/cores"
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

	// The guest's goroutine alone uses these. All are since epoch.
	spent   time.Duration // on the core, up to resumed
	resumed time.Duration // when the guest last got the core
	seen    time.Duration // the last reading of the clock
	hasCore bool          // from cores.Take
}

// NewBudget returns a budget that has run out. One serves many entries.
func NewBudget() *Budget { return &Budget{shortened: make(chan struct{}, 1)} }

// Reset grants d from now.
func (b *Budget) Reset(d time.Duration) {
	b.spent = 0
	b.resume()
	b.deadline.Store(int64(b.seen + d))
}

func (b *Budget) pause() {
	b.spent += time.Since(epoch) - b.resumed
	b.releaseCore()
}

func (b *Budget) releaseCore() {
	if b.hasCore {
		b.hasCore = false
		cores.Release()
	}
}

func (b *Budget) resume() {
	b.resumed = time.Since(epoch)
	b.seen = b.resumed
}

// Finish returns how long the guest has run since Reset, without its waits. The
// guest's goroutine must call it after each entry that had an [Env.Slice].
func (b *Budget) Finish() (spent time.Duration) {
	b.releaseCore()
	return b.spent + b.seen - b.resumed
}

// overrun is for the guest's goroutine.
func (b *Budget) overrun() bool {
	b.seen = time.Since(epoch)
	return b.seen > time.Duration(b.deadline.Load())
}

// shortSlices is how many slices an entry may have before it is long work.
const shortSlices = 4

// share lets others have the core once the guest has had it for a slice. Go
// would take it only after 10 ms, for each step of a call that waits behind it.
func (b *Budget) share(slice time.Duration) {
	if slice == 0 || b.seen-b.resumed <= slice {
		return
	}
	b.pause()
	runtime.Gosched()
	if b.spent > shortSlices*slice {
		b.hasCore = cores.Take(b.Left(), b.shortened)
	}
	b.resume()
}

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
	b.pause()
	defer b.resume()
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
