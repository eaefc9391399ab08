package cli

import (
	"context"

	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/spf13/cobra"
)

// feature is a part of the long-running host, with its own flags for serve and
// its own checks for doctor. Any of its functions may be nil.
type feature struct {
	flags func(serve *cobra.Command)
	// configure runs before the station opens. Config.Home is set, and exists.
	configure func(*station.Config) error
	// start runs once it is open, before the sockets answer. What it starts, it
	// stops through Station.OnClose.
	start func(context.Context, *station.Station) error
	// diagnose needs no running host.
	diagnose func(ctx context.Context, home string) []finding
}

// finding is one line of doctor's report.
type finding struct {
	Check string `json:"check"`
	// Status is "ok", "note" (off, or worth knowing) or "problem".
	Status     string `json:"status"`
	Detail     string `json:"detail"`
	NextAction string `json:"nextAction,omitempty"`
}

// features returns a fresh set, in the order in which they start.
func features() []feature {
	return []feature{scriptFeature(), shellFeature(), boardFeature(), deviceFeature(), consoleFeature()}
}
