package control

import (
	"context"
	"hash/maphash"
	"slices"
	"sync"

	"github.com/patchbay-host/patchbay/internal/base/cores"
)

// turns lets only a few requests for each operation make their replies at once,
// since nobody knows how large a reply is before it has been made. Operations
// take turns apart, so that a crowd at one delays no other.
type turns struct {
	width   int // how many at once
	backlog *backlog
	seed    maphash.Seed

	mu    sync.Mutex
	lanes map[string]*lane // by operation
}

// lane is the turns of one operation. A connection has at most one request in it.
type lane struct {
	running int
	waiting []*turn
	// newestNext alternates. The oldest go so that everyone does in the end, and
	// the newest so that nobody waits for a whole crowd that has stopped reading.
	newestNext bool
	// large has the inputs whose replies were large. They wait while the backlog is full.
	large map[uint64]bool
}

// turn is one request's.
type turn struct {
	lane    *lane
	input   uint64
	arrival int64
	granted chan struct{} // closed when it may go, if it had to wait
}

func newTurns(b *backlog) *turns {
	// Half of the cores stay free for hooks and the owner.
	width := min(max(cores.Count/2, 1), 4)
	return &turns{width: width, backlog: b, seed: maphash.MakeSeed(), lanes: map[string]*lane{}}
}

// take waits for a turn, which must be given to release. Arrival grows with each
// request that the socket reads.
func (ts *turns) take(ctx context.Context, operation string, input []byte, arrival int64) (*turn, error) {
	t := &turn{input: maphash.Bytes(ts.seed, input), arrival: arrival, granted: make(chan struct{})}
	ts.mu.Lock()
	if ts.lanes[operation] == nil {
		ts.lanes[operation] = &lane{large: map[uint64]bool{}}
	}
	t.lane = ts.lanes[operation]
	t.lane.waiting = append(t.lane.waiting, t)
	ts.grant(t.lane)
	ts.mu.Unlock()

	select {
	case <-t.granted:
		return t, nil
	case <-ctx.Done():
	}
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if at := slices.Index(t.lane.waiting, t); at >= 0 {
		t.lane.waiting = slices.Delete(t.lane.waiting, at, at+1)
		return nil, context.Cause(ctx)
	}
	return t, nil // it was granted meanwhile
}

// release ends a turn, once its reply is in the backlog.
func (ts *turns) release(t *turn, replyBytes int) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	l := t.lane
	l.running--
	switch full := ts.backlog.full(); {
	case full && replyBytes > chunkBytes:
		l.large[t.input] = true
	case !full && len(l.waiting) == 0:
		clear(l.large)
	}
	ts.grant(l)
}

// grantAll lets go whoever the backlog has room for, and reports whether others
// still wait for room.
func (ts *turns) grantAll() (starved bool) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	for _, l := range ts.lanes {
		ts.grant(l)
		if l.running < ts.width && len(l.waiting) > 0 {
			starved = true
		}
	}
	return starved
}

// grant fills a lane's free turns. The caller holds ts.mu.
func (ts *turns) grant(l *lane) {
	for l.running < ts.width {
		at := l.next(ts.backlog.full())
		if at < 0 {
			return
		}
		close(l.waiting[at].granted)
		l.waiting = slices.Delete(l.waiting, at, at+1)
		l.running++
		l.newestNext = !l.newestNext
	}
}

// next returns the index of the request whose turn it is, or -1.
func (l *lane) next(full bool) int {
	chosen := -1
	for i, t := range l.waiting {
		switch {
		case full && l.large[t.input]:
		case !l.newestNext:
			return i
		case chosen < 0 || t.arrival > l.waiting[chosen].arrival:
			chosen = i
		}
	}
	return chosen
}
