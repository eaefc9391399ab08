// Package spare saves short tasks the cost of growing a fresh goroutine's
// stack, which is up to a fifth of a call on the socket.
package spare

import (
	"sync"
	"sync/atomic"
)

// Workers runs each task on a goroutine of its own, and keeps one of those
// for the next task.
type Workers struct {
	running sync.WaitGroup
	next    chan func() // to the goroutine that has no task, if there is one
	idling  atomic.Bool
	closing sync.Once
}

// New returns workers that have no goroutine yet.
func New() *Workers { return &Workers{next: make(chan func())} }

// Go starts task without waiting for any other.
func (w *Workers) Go(task func()) {
	select {
	case w.next <- task:
	default:
		w.running.Go(func() { w.work(task) })
	}
}

func (w *Workers) work(task func()) {
	GrowStack()
	for task != nil {
		task()
		if w.idling.Swap(true) {
			return
		}
		task = <-w.next
		w.idling.Store(false)
	}
}

// Close waits for the tasks, and ends the spare goroutine. No call of Go may follow.
func (w *Workers) Close() {
	w.closing.Do(func() { close(w.next) })
	w.running.Wait()
}
