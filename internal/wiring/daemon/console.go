package daemon

import (
	"cmp"
	"errors"
	"syscall"

	"github.com/patchbay-host/patchbay/internal/frontend/console"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
)

// serveConsole serves the owner's page. Everything else works without it, so an
// address that is in use stops the host only if the command line named it.
func serveConsole(s *station.Station, fromFlag, fromFile string) error {
	_, err := console.Serve(s, cmp.Or(fromFlag, fromFile))
	if errors.Is(err, syscall.EADDRINUSE) && fromFlag == "" {
		s.Registry.Log.Warn("the console is off; choose another address with --console-listen", "error", err)
		return nil
	}
	return err
}
