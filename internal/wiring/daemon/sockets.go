package daemon

import (
	"github.com/patchbay-host/patchbay/internal/frontend/control"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/registry"
)

func listenForOwner(s *station.Station) error {
	return listenOnSocket(s, control.OwnerSocket(s.Config.Home), registry.TheOwner)
}

func listenForClients(s *station.Station) error {
	return listenOnSocket(s, control.ClientSocket(s.Config.Home), control.Client)
}

// listenOnSocket answers everyone who connects at path as caller.
func listenOnSocket(s *station.Station, path string, caller *registry.Principal) error {
	server, err := control.Listen(s.Registry, path, caller, program.Version())
	if err != nil {
		return err
	}
	s.OnClose(server.Close)
	return nil
}
