package daemon

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/patchbay-host/patchbay/internal/dev/served"
	"github.com/patchbay-host/patchbay/internal/services/notify"
	"github.com/patchbay-host/patchbay/internal/wiring/config"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/registry/approval"
)

func TestTheOwnerCanTurnNotificationsOff(t *testing.T) {
	for written, want := range map[string]int{"": 1, "notify_approvals = true": 1, "notify_approvals = false": 0} {
		shown := 0
		h := served.Start(t, nil, station.Config{Notify: func(context.Context, notify.Notice) error {
			shown++
			return nil
		}})
		h.Check(os.WriteFile(filepath.Join(h.Config.Home, config.FileName), []byte(written), 0o600))
		file, err := config.Load(h.Config.Home)
		h.Check(err)
		h.Approvals.Post(approval.Request{Kind: approval.Install}, nil)

		notifyOfApprovals(t.Context(), h.Station, file)
		h.Check(h.Close()) // which waits for its first look at the queue
		if shown != want {
			t.Errorf("%q: %d notifications, want %d", written, shown, want)
		}
	}
}
