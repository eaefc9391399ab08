// Package claim puts the changes to one thing in a row, where a change may wait
// for the disk or a device. A mutex still guards the thing's memory, briefly, so
// that its readers wait for neither.
package claim

import (
	"context"
	"slices"
	"sync"
)

// Claim is the right to change one thing. The zero value is free. It must not be
// taken while a mutex is held.
type Claim struct {
	once     sync.Once
	held     chan struct{} // full while the claim is taken
	deferred []func()      // of its holder
}

func (c *Claim) init() { c.held = make(chan struct{}, 1) }

// Take waits for the claim. If ctx ends first, or has ended already, it returns
// the cause and takes nothing.
func (c *Claim) Take(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	c.once.Do(c.init)
	select {
	case c.held <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// TakeWhenFree is Take for a change that must happen however long it waits.
func (c *Claim) TakeWhenFree() {
	c.once.Do(c.init)
	c.held <- struct{}{}
}

// AfterRelease has Release call f once the claim is free, so that f may lead to
// another change of the same thing. Only the holder calls it.
func (c *Claim) AfterRelease(f func()) { c.deferred = append(c.deferred, f) }

// Release frees the claim, and then calls what AfterRelease was given, in that
// order. One that panics does not stop the rest.
func (c *Claim) Release() {
	for _, f := range slices.Backward(c.deferred) {
		defer f()
	}
	c.deferred = nil
	select {
	case <-c.held:
	default:
		panic("claim: released without being taken")
	}
}
