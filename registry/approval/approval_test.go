package approval

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"testing"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/clock"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/internal/dev/stuck"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

func newQueue(t *testing.T) *Queue {
	return NewQueue(registry.New(guests.Catalogue(t, map[string]int64{"pendingApprovals": 1}), clock.Real{}, slog.New(slog.DiscardHandler)))
}

func TestARequestIsDecidedOnceAndOnlyAsShown(t *testing.T) {
	q, applied, failure := newQueue(t), 0, errors.New("not now")
	q.Post(Request{Kind: Install, Choices: []string{"a", "b"}, Grants: []Grant{{Capability: manifests.Capability{Grant: "jobs.list"}}}}, func(Decision) error {
		if applied++; applied == 1 {
			return failure
		}
		return nil
	})
	id, good := q.List()[0].ID, Decision{Approved: true, Choice: "b", Withhold: []string{"jobs.list"}}
	for i, step := range []struct {
		decision Decision
		want     abi.Code
	}{
		{Decision{Approved: true}, abi.InvalidInput},
		{Decision{Approved: true, Choice: "a", Withhold: []string{"log"}}, abi.InvalidInput},
		{good, abi.ProviderFailed},
		{good, ""},
		{good, abi.InvalidInput},
	} {
		if err := q.Decide(id, step.decision); abi.CodeOf(err) != step.want {
			t.Errorf("step %d: got %v, want %q", i, err, step.want)
		}
	}
	if applied != 2 || len(q.List()) != 0 {
		t.Errorf("applied %d times, and %v still wait", applied, q.List())
	}
}

func TestARequestEndsWhenItsAskerLeaves(t *testing.T) {
	q := newQueue(t)
	ctx, leave := context.WithCancel(t.Context())
	crowded := make(chan error, 1)
	defer q.Delegate(func(ctx context.Context, _ Request) Decision {
		crowded <- q.Room(Shell)
		leave()
		<-ctx.Done()
		return Decision{Approved: true}
	})()
	decision, err := q.Ask(ctx, Request{Kind: Shell})
	if decision.Approved || !errors.Is(err, context.Canceled) || len(q.List()) != 0 {
		t.Errorf("got %+v and %v, and %v still wait", decision, err, q.List())
	}
	if err := <-crowded; abi.CodeOf(err) != abi.RateLimited {
		t.Errorf("a second request: got %v", err)
	}
}

func TestAListenerMayCallBack(t *testing.T) {
	q := newQueue(t)
	var waiting []int // at each change
	q.registry.Listen(func(registry.Event) {
		requests := q.List()
		waiting = append(waiting, len(requests))
		for _, request := range requests {
			if err := q.Decide(request.ID, Decision{}); err != nil {
				t.Error(err)
			}
		}
	})
	stuck.Never(t, func() {
		withdraw := q.Post(Request{Kind: Shell}, func(Decision) error { return nil })
		withdraw()
	})
	if !slices.Equal(waiting, []int{1, 0}) {
		t.Errorf("the queue held %v requests", waiting)
	}
}
