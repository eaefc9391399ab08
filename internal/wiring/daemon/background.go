package daemon

import (
	"context"
	"sync"

	"github.com/patchbay-host/patchbay/internal/wiring/station"
)

// runUntilClosed calls run on a goroutine of its own. Closing the station ends
// run's context, and waits for it to return.
func runUntilClosed(ctx context.Context, s *station.Station, run func(context.Context)) {
	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { run(ctx) })
	s.OnClose(func() {
		stop()
		running.Wait()
	})
}
