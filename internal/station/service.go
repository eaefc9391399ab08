package station

import (
	"context"
	"os"

	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/clock"
	"github.com/patchbay-host/patchbay/internal/journal"
	"github.com/patchbay-host/patchbay/registry"
)

// ServiceConfig describes what a long-running host adds.
type ServiceConfig struct {
	// Version is the program's, for its status.
	Version string
	// Journal, if set, is one that the caller's own log goes to as well.
	Journal *journal.Journal
}

type serviceParts struct {
	journal *journal.Journal
}

func (s *Station) openService(ctx context.Context) error {
	if s.journal = s.Config.Service.Journal; s.journal == nil {
		s.journal = journal.New(s.Config.Catalogue)
	}
	s.journal.Provide(s.Registry)
	s.SetFact("pid", os.Getpid())
	s.SetFact("version", s.Config.Service.Version)
	s.SetFact("home", s.Config.Home)
	s.SetFact("startedAt", clock.Stamp(s.Config.Clock.Now()))
	s.provideOverview()
	return nil
}

func (s *Station) keepRun(run registry.HookRun) { s.journal.Ran(s.Config.Clock.Now(), run) }

func (s *Station) keepLine(line host.LogLine) {
	s.journal.Log(line.Time, line.Plugin, line.Level, line.Text)
}
