package notify_test

import (
	"context"
	"sync"
	"testing"

	"github.com/patchbay-host/patchbay/internal/dev/served"
	"github.com/patchbay-host/patchbay/internal/services/notify"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/registry/approval"
)

func TestEachWaitingRequestIsToldOnceAndAFloodSharesANotice(t *testing.T) {
	h := served.Start(t, nil, station.Config{})
	post := func(summary string) (withdraw func()) {
		return h.Approvals.Post(approval.Request{Kind: approval.Transfer, Summary: summary}, nil)
	}
	withdrawFirst := post("Send\n\x1b[2Ja file")

	shown := make(chan notify.Notice, 10)
	var telling sync.WaitGroup
	t.Cleanup(telling.Wait)
	telling.Go(func() {
		notify.Approvals(t.Context(), h.Registry, h.Approvals, func(_ context.Context, n notify.Notice) error {
			shown <- n
			return notify.ErrNoDesktop
		})
	})
	expect := func(title, text string) {
		t.Helper()
		if got, want := <-shown, (notify.Notice{Plugin: "patchbay", Title: title, Text: text}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	expect("a request waits for you", "Send a file")

	post("answered at once")()
	for range 50 {
		post("one of a flood")
	}
	h.Clock.Advance(h.Registry.Limits.ApprovalNotice)
	expect("51 requests wait for you", "one of a flood")

	withdrawFirst()
	h.Clock.Advance(h.Registry.Limits.ApprovalNotice)
	post("the last")
	expect("51 requests wait for you", "the last")
}
