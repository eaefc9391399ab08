package notify

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
)

// hostName is reserved, so no plugin's notice begins with it.
const hostName = "patchbay"

// Approvals tells the owner of each request that comes to wait, until ctx ends.
// After a notice it pauses, and those that come meanwhile share the next.
func Approvals(ctx context.Context, r *registry.Registry, queue *approval.Queue, show func(context.Context, Notice) error) {
	told := map[string]bool{}
	for range queue.Changes(ctx) {
		waiting := queue.List()
		if at := slices.IndexFunc(waiting, func(request approval.Request) bool { return !told[request.ID] }); at >= 0 {
			tell(ctx, r, show, noticeOf(waiting[at], queue.RecordedSummary(waiting[at]), len(waiting)))
			clear(told)
			for _, request := range waiting {
				told[request.ID] = true
			}
		}
	}
}

func noticeOf(request approval.Request, summary string, waiting int) Notice {
	title := "a request waits for you"
	if waiting > 1 {
		title = fmt.Sprintf("%d requests wait for you", waiting)
	}
	if request.Kind.IsQuestion() {
		summary += ". " + approval.HowToAnswer(request.ID)
	}
	return Notice{Plugin: hostName, Title: title, Text: text.Line(summary)}
}

// tell takes as long as the pause between notices, however fast or slow the desktop is.
func tell(ctx context.Context, r *registry.Registry, show func(context.Context, Notice) error, notice Notice) {
	pause, end := context.WithCancel(ctx)
	defer end()
	defer r.Clock.AfterFunc(r.Limits.ApprovalNotice, end).Stop()
	if err := show(pause, notice); err != nil && !errors.Is(err, ErrNoDesktop) && ctx.Err() == nil {
		r.Log.Warn("the desktop did not show a notification", "error", err)
	}
	<-pause.Done()
}
