package host

import "context"

// entryLock is the right to enter a plugin's guest. Unlike a mutex it can be
// waited for with a context, and handed to another goroutine to unlock.
type entryLock chan struct{}

func newEntryLock() entryLock { return make(entryLock, 1) }

func (l entryLock) lock() { l <- struct{}{} }

func (l entryLock) tryLock() bool {
	select {
	case l <- struct{}{}:
		return true
	default:
		return false
	}
}

// lockWithin gives up when the caller's context ends, or the plugin's.
func (l entryLock) lockWithin(caller, plugin context.Context) bool {
	select {
	case l <- struct{}{}:
		return true
	case <-caller.Done():
	case <-plugin.Done():
	}
	return false
}

func (l entryLock) unlock() { <-l }
