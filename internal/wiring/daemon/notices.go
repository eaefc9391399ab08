package daemon

import (
	"context"

	"github.com/patchbay-host/patchbay/internal/services/notify"
	"github.com/patchbay-host/patchbay/internal/wiring/config"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
)

// notifyOfApprovals tells the desktop of what waits, unless the owner has turned that off.
func notifyOfApprovals(ctx context.Context, s *station.Station, file config.File) {
	if file.NotifyApprovals != nil && !*file.NotifyApprovals {
		return
	}
	s.OnClose(s.Approvals.Attend(notify.HasDesktop))
	runUntilClosed(ctx, s, func(ctx context.Context) { notify.Approvals(ctx, s.Registry, s.Approvals, s.Config.Notify) })
}
