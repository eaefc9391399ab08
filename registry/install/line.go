package install

import (
	"context"
	"slices"
	"strings"
	"sync"
)

// line puts in order what concerns the same plugins, and lets the rest pass.
// Each place waits only for earlier ones, so no two can wait for each other.
type line struct {
	mu     sync.Mutex
	places []*place // oldest first
}

// place is one piece of work in a line.
type place struct {
	task
	ctx       context.Context
	interrupt context.CancelCauseFunc
	left      chan struct{}
}

// join returns a new last place, and the earlier ones that share a plugin with it.
func (l *line) join(ctx context.Context, t task) (mine *place, ahead []*place) {
	mine = &place{task: t, left: make(chan struct{})}
	mine.ctx, mine.interrupt = context.WithCancelCause(ctx)
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, other := range l.places {
		if slices.ContainsFunc(t.ids, other.concerns) {
			ahead = append(ahead, other)
		}
	}
	l.places = append(l.places, mine)
	return mine, ahead
}

func (l *line) leave(p *place) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.places = slices.DeleteFunc(l.places, func(other *place) bool { return other == p })
	p.interrupt(nil)
	close(p.left)
}

func (l *line) all() []*place {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.places)
}

func (p *place) concerns(id string) bool {
	return slices.ContainsFunc(p.ids, func(own string) bool { return strings.EqualFold(own, id) })
}

// awaitAll returns once the places have left, or with the cause when ctx ends.
func awaitAll(ctx context.Context, places []*place) error {
	for _, p := range places {
		select {
		case <-p.left:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}
