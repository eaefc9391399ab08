package station

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/host/sandbox"
	"github.com/patchbay-host/patchbay/host/watch"
	"github.com/patchbay-host/patchbay/internal/base/clock"
	"github.com/patchbay-host/patchbay/internal/base/store"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/services/audit"
	"github.com/patchbay-host/patchbay/internal/services/journal"
	"github.com/patchbay-host/patchbay/internal/services/schedule"
	"github.com/patchbay-host/patchbay/internal/services/storage"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/install"
)

// ServiceConfig describes what a long-running host adds.
type ServiceConfig struct {
	// Version is the program's, for its status.
	Version string
	// Program is the patchbay command. Without it, no shell command's output is masked.
	Program string
	// Journal, if set, is one that the caller's own log goes to as well.
	Journal *journal.Journal
	// Stop, if set, has whoever opened the station close it. Detached is as in host.status.
	Stop     func()
	Detached bool
	// Unattended is as in [guard.Config].
	Unattended bool
	// GitHubAPI is as in [install.Config].
	GitHubAPI string
}

type serviceParts struct {
	journal *journal.Journal
	plugins *install.Manager
}

func (s *Station) openJournal(context.Context) error {
	switch s.journal = s.Config.Service.Journal; {
	case s.journal != nil:
	case s.Config.Home == "":
		s.journal = journal.New(s.Config.Catalogue)
	default:
		s.journal = journal.Open(s.Config.Catalogue, s.Config.Home)
	}
	s.journal.Provide(s.Registry)
	if s.Config.Home != "" {
		s.OnClose(s.journal.Keep(s.Config.Home))
	}
	return nil
}

func (s *Station) openAudit(context.Context) error {
	s.OnClose(audit.Provide(s.Registry, s.Store, s.Approvals))
	return nil
}

func (s *Station) openService(ctx context.Context) (err error) {
	s.SetFact("pid", os.Getpid())
	s.SetFact("version", s.Config.Service.Version)
	s.SetFact("home", s.Config.Home)
	s.SetFact("startedAt", clock.Stamp(s.Config.Clock.Now()))
	if s.Config.Service.Detached {
		s.SetFact("detached", true)
	}
	s.Registry.Provide("host.stop", registry.Typed(s.stop))
	s.plugins, err = install.Open(ctx, s.Registry, install.Config{
		Store: s.Store, Approvals: s.Approvals, Loader: loader{s.Host}, Dir: s.Path("plugins"), Trash: s.Path("trash"),
		SecretsFile: s.Path(secretsFileName),
		Watch:       watch.Folder, GitHubAPI: s.Config.Service.GitHubAPI,
		Expect: s.Host.Expect, MarkRequired: s.markRequired, MarkMasking: s.markMasking,
		Storage: storage.Values{},
		Erase:   s.erasePlugin,
	})
	if err != nil {
		return err
	}
	s.provideOverview()
	return nil
}

func (s *Station) erasePlugin(tx *store.Tx, plugin *registry.Principal) error {
	return errors.Join(schedule.Erase(tx, plugin), s.guard.EraseExceptions(tx, plugin.ID), storage.Values{}.Replace(tx, plugin, nil))
}

func (s *Station) stop(context.Context, *registry.Call, registry.None) (registry.None, error) {
	if s.Config.Service.Stop == nil {
		return registry.None{}, abi.Errorf(abi.PermissionDenied, "this host is part of another program").Next("stop that program")
	}
	s.Config.Service.Stop()
	return registry.None{}, nil
}

func (s *Station) keepRun(run registry.HookRun) { s.journal.Ran(s.Config.Clock.Now(), run) }

func (s *Station) keepLine(line host.LogLine) {
	s.journal.Log(line.Time, line.Plugin, line.Level, line.Text)
}

// loader is the host as the installer sees it.
type loader struct{ *host.Host }

func (l loader) Prepare(ctx context.Context, folder fs.FS) ([]install.Package, error) {
	prepared, err := l.Host.Prepare(ctx, folder)
	packages := make([]install.Package, len(prepared))
	for i, pkg := range prepared {
		packages[i] = install.Package{
			Manifest: pkg.Manifest,
			Rules:    pkg.Rules,
			Start: func(source string, withheld []string, settings map[string]string) error {
				return markSlow(l.Start(pkg, host.Options{Source: source, Withheld: withheld, Settings: settings, Stored: true, Replace: true}))
			},
			Close: pkg.Close,
		}
	}
	return packages, markSlow(err) // preparing a script runs its top level
}

// markSlow goes by the words, since the host reports an overrun among a plugin's
// problems, which are text. A plugin that imitates them gains only a few more tries.
func markSlow(err error) error {
	if err != nil && strings.Contains(err.Error(), sandbox.ErrOverrun.Error()) {
		return pipeline.SlowStart{Err: err}
	}
	return err
}

func (l loader) Running() (running []install.Running) {
	for _, p := range l.Plugins() {
		running = append(running, install.Running{
			Manifest: p.Manifest, Principal: p.Principal, Rules: p.Rules, Settings: p.Settings, State: string(p.State), Reason: p.Reason,
			Overruns: p.Overruns, Restarts: p.Restarts, DroppedEvents: p.DroppedEvents,
		})
	}
	return running
}
