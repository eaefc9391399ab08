// Package cores shares the processor between long work and short work.
//
// Go's scheduler has no priorities. A short step waits behind every goroutine
// that is ready, and while any is, the network is looked at only every 10 ms.
// So long work waits in a line of its own, where it is not ready.
package cores

import (
	"runtime"
	"time"
)

// Count is how many cores the process may use. Unlike GOMAXPROCS, it leaves out
// the spare threads.
var Count = runtime.GOMAXPROCS(0)

const spareThreads = 4

// AddSpareThreads lets short work start while long work has every core, since
// the kernel prefers a thread that has just woken. It changes the whole
// process, so it is for the program and not for an embedded host.
func AddSpareThreads() { runtime.GOMAXPROCS(Count + spareThreads) }

// taken has an entry for each core that long work has. A channel serves its
// senders in order.
var taken = make(chan struct{}, Count)

// Take waits in line for a core, which must be given to Release. It gives up
// after patience, or when interrupted.
func Take(patience time.Duration, interrupted <-chan struct{}) bool {
	select {
	case taken <- struct{}{}:
		return true
	case <-time.After(patience):
	case <-interrupted:
	}
	return false
}

// Release passes a core to the next in line.
func Release() { <-taken }
