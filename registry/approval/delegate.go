package approval

import (
	"context"
	"sync"

	"github.com/patchbay-host/patchbay/registry"
)

// Delegate has decide answer each request, on a goroutine of its own, until
// stop is called. The context ends when the request is no longer waiting.
func (q *Queue) Delegate(decide func(context.Context, Request) Decision) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var deciding sync.WaitGroup
	handOver := func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		for _, e := range q.waiting {
			if !e.delegated && ctx.Err() == nil {
				e.delegated = true
				deciding.Go(func() { q.consult(ctx, e, decide) })
			}
		}
	}
	stopListening := q.registry.Listen(func(event registry.Event) {
		if event.Topic == Changed {
			handOver()
		}
	})
	leave := q.Attend(Present)
	handOver()
	return func() {
		leave()
		stopListening()
		q.mu.Lock()
		cancel()
		q.mu.Unlock()
		deciding.Wait()
	}
}

func (q *Queue) consult(ctx context.Context, e *entry, decide func(context.Context, Request) Decision) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(e.open, cancel)()
	decision := decide(ctx, e.request)
	if ctx.Err() != nil || e.open.Err() != nil {
		return
	}
	if err := q.Decide(e.request.ID, decision); err != nil {
		// Nobody else will decide, so the asker must not be left waiting.
		q.registry.Log.Warn("a decision could not be carried out, and counts as a refusal", "request", q.RecordedSummary(e.request), "error", err)
		_ = q.Decide(e.request.ID, Decision{})
	}
}
