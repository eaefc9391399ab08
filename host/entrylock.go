package host

import (
	"context"
	"slices"
	"sync"

	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

// entryLock is the right to enter a plugin's guest. Unlike a mutex it can be
// waited for with a context, and handed to another goroutine to unlock.
//
// It goes to the highest rank that waits. Within a rank the parties take turns,
// so a thousand calls from one of them delay another by one.
type entryLock struct {
	mu     sync.Mutex
	locked bool
	lines  []*line // in the order of their turns
}

// party is whoever waits for an entry.
type party struct {
	rank rank
	name string
}

type rank byte

const (
	ordinaryRank rank = iota
	ownerRank
	hookRank
	hostRank
)

var (
	theHost    = party{rank: hostRank}
	theHooks   = party{rank: hookRank}
	theCourier = party{rank: ordinaryRank}
)

func partyOf(caller *registry.Principal) party {
	if caller.Kind == manifests.Owner {
		return party{rank: ownerRank}
	}
	return party{ordinaryRank, caller.Key()}
}

// line is one party's waiters, oldest first. Closing a channel hands it the lock.
type line struct {
	party   party
	waiters []chan struct{}
}

func (l *entryLock) lock() { l.lockWithin(context.Background(), context.Background(), theHost) }

func (l *entryLock) tryLock() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	free := !l.locked
	l.locked = true
	return free
}

// lockWithin gives up when the caller's context ends, or the plugin's.
func (l *entryLock) lockWithin(caller, plugin context.Context, who party) bool {
	turn := l.lockOrJoin(who)
	if turn == nil {
		return true
	}
	select {
	case <-turn:
		return true
	case <-caller.Done():
	case <-plugin.Done():
	}
	if !l.leave(who, turn) { // it was handed the lock meanwhile
		l.unlock()
	}
	return false
}

// lockOrJoin returns nil if it has taken the lock.
func (l *entryLock) lockOrJoin(who party) (turn chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.locked {
		l.locked = true
		return nil
	}
	turn = make(chan struct{})
	if at := l.lineOf(who); at >= 0 {
		l.lines[at].waiters = append(l.lines[at].waiters, turn)
	} else {
		l.lines = append(l.lines, &line{who, []chan struct{}{turn}})
	}
	return turn
}

// leave reports whether turn was still waiting.
func (l *entryLock) leave(who party, turn chan struct{}) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	at := l.lineOf(who)
	if at < 0 || !slices.Contains(l.lines[at].waiters, turn) {
		return false
	}
	own := l.lines[at]
	own.waiters = slices.DeleteFunc(own.waiters, func(other chan struct{}) bool { return other == turn })
	if len(own.waiters) == 0 {
		l.lines = slices.Delete(l.lines, at, at+1)
	}
	return true
}

func (l *entryLock) unlock() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.lines) == 0 {
		l.locked = false
		return
	}
	next := slices.MaxFunc(l.lines, func(a, b *line) int { return int(a.party.rank) - int(b.party.rank) })
	close(next.waiters[0])
	next.waiters = next.waiters[1:]
	l.lines = slices.DeleteFunc(l.lines, func(other *line) bool { return other == next })
	if len(next.waiters) > 0 {
		l.lines = append(l.lines, next)
	}
}

// lineOf is -1 for a party that does not wait. The caller holds l.mu.
func (l *entryLock) lineOf(who party) int {
	return slices.IndexFunc(l.lines, func(other *line) bool { return other.party == who })
}
