// Package station wires the parts of a host together. The root package shows
// embedders a small part of it; patchbay's own front ends use all of it.
package station

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/patchbay-host/patchbay/board"
	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/base/clock"
	"github.com/patchbay-host/patchbay/internal/base/store"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/internal/guard"
	"github.com/patchbay-host/patchbay/internal/guard/effects"
	"github.com/patchbay-host/patchbay/internal/guard/rules/rulefile"
	"github.com/patchbay-host/patchbay/internal/guard/secrets"
	"github.com/patchbay-host/patchbay/internal/jobs"
	"github.com/patchbay-host/patchbay/internal/jobs/assistant"
	"github.com/patchbay-host/patchbay/internal/policy"
	"github.com/patchbay-host/patchbay/internal/services/notify"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
)

// Config describes a station. Only Catalogue is required.
type Config struct {
	Catalogue *manifests.Catalogue
	// Home is the folder of everything that lasts. Empty keeps nothing.
	Home string
	// CacheDir keeps compiled code. Empty means no cache.
	CacheDir string
	// ScriptEngine is as in [host.Config].
	ScriptEngine []byte
	Clock        clock.Clock
	Log          *slog.Logger
	// Assistants come before echo, which is always there; the first is the default.
	Assistants []assistant.Assistant
	// Projects defaults to one, the working directory.
	Projects    []assistant.Project
	Concurrency int
	// Online gives plugins a real shell and network, within their grants.
	Online bool
	// ShellVariables names the variables that shell commands get, besides the usual ones.
	ShellVariables []string
	// Network gives them the network alone.
	Network bool
	// Shell, if set, answers shell.execute in place of the real one.
	Shell registry.Handler
	// Machine, if set, is the disk that tool calls are worked out against, in place of the real one.
	Machine *effects.Machine
	// Variables, if set, say where things are on Machine, in place of this process's. They have HOME and PATCHBAY_HOME.
	Variables map[string]string
	// Checkpoints, if set, has a station with a Home take them, unless they are off.
	Checkpoints *Checkpoints
	// AssumesCheckpoints has one that takes none tell its guards that every file is held.
	AssumesCheckpoints bool
	// TakesRoots lets a caller say where a session began, as a scenario does.
	TakesRoots bool
	// Commands, if set, has what hooks may have run, in place of the repositories' policies.
	Commands pipeline.Commands
	// HTTP, if set, answers plugins' requests in the network's place.
	HTTP http.RoundTripper
	// Notify shows a notification. Nil means that there is no desktop.
	Notify func(context.Context, notify.Notice) error
	// TurnLimit and TotalMemoryMiB are as in [host.Config].
	TurnLimit      time.Duration
	TotalMemoryMiB int
	// OnHook and OnLog are as in [host.Config].
	OnHook func(registry.HookRun)
	OnLog  func(host.LogLine)
	// OnHost, if set, gets the host before the database opens. Preparing a plugin
	// needs nothing else, and takes about as long. It must not block.
	OnHost func(*host.Host)

	Service ServiceConfig
	Boards  BoardConfig
	Devices DeviceConfig
}

// Station is a running host.
type Station struct {
	Config     Config
	Registry   *registry.Registry
	Store      *store.Store
	Approvals  *approval.Queue
	Host       *host.Host
	Jobs       *jobs.Service
	Policies   *policy.Service
	guard      *guard.Service
	vault      *secrets.Vault
	ownerRules *rulefile.File // nil without a home
	homeParts
	checkpointParts
	serviceParts
	boardParts
	deviceParts
	consoleLink atomic.Pointer[func() string]

	closers      []func() error // in the order of opening
	close        func() error
	closeHost    func()
	endHeadStart func()
	failure      error // set by Abort

	mu       sync.Mutex
	virtual  []*board.Virtual // replaced, never changed
	facts    map[string]any
	warnings map[string]string // by subject
}

// Open starts a host with no plugins.
func Open(ctx context.Context, config Config) (*Station, error) {
	s := newStation(config)
	return s.open(ctx,
		s.openHome,
		s.openJournal,
		s.openHost,
		s.beginHeadStart,
		s.openStore,
		s.openAudit,
		s.connectHost,
		s.provideServices,
		s.provideProjects,
		s.openSchedules,
		s.openOwnerRules,
		s.openCheckpoints,
		s.openPolicies,
		s.openGuard,
		s.openJobs,
		s.openBoards,
		s.openDevices,
		s.openService,
		s.provideConsole,
		s.beginMaskingOldRecords,
	)
}

func newStation(config Config) *Station {
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	if config.Clock == nil {
		config.Clock = clock.Real{}
	}
	if len(config.Projects) == 0 {
		config.Projects = []assistant.Project{{ID: "default", Label: "Default", Path: "."}}
	}
	s := &Station{
		Config: config, Registry: registry.New(config.Catalogue, config.Clock, config.Log),
		facts: map[string]any{}, warnings: map[string]string{}, endHeadStart: func() {},
	}
	s.vault = secrets.NewVault(s.machine().Files, config.Clock.Now)
	s.Registry.EvidentSecrets, s.Registry.AllSecrets = evidentSecrets, s.allSecrets
	s.Approvals = approval.NewQueue(s.Registry)
	s.close = sync.OnceValue(func() (err error) {
		s.endHeadStart()
		// Out of order, since the sockets wait for their calls, and those may wait for a slow plugin.
		if s.plugins != nil {
			s.plugins.Close()
		}
		for _, closePart := range slices.Backward(s.closers) {
			err = errors.Join(err, closePart())
		}
		return errors.Join(s.failure, err)
	})
	return s
}

// open opens parts in turn. Each may use those before it.
func (s *Station) open(ctx context.Context, parts ...func(context.Context) error) (*Station, error) {
	for _, open := range parts {
		if err := open(ctx); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	return s, nil
}

// Close stops every part, the last opened first. It may be called again.
func (s *Station) Close() error { return s.close() }

// Abort begins to close a station that cannot go on, and has Close return why. Call
// it at most once, from work that Close waits for.
func (s *Station) Abort(why error) {
	s.failure = why
	s.Registry.Log.Error(why.Error())
	go func() { _ = s.Close() }()
}

// OnClose adds a step to Close, before those added earlier. Call it only while
// setting the station up.
func (s *Station) OnClose(stop func()) {
	s.closers = append(s.closers, func() error {
		stop()
		return nil
	})
}

func (s *Station) openHost(ctx context.Context) (err error) {
	s.Host, err = host.New(ctx, s.Registry, host.Config{
		CacheDir: s.Config.CacheDir, ScriptEngine: s.Config.ScriptEngine,
		TurnLimit: s.Config.TurnLimit, TotalMemoryMiB: s.Config.TotalMemoryMiB,
		OnHook: s.hookEnded, OnLog: s.logged,
	})
	if err != nil {
		return err
	}
	s.closeHost = sync.OnceFunc(s.Host.Close)
	s.OnClose(s.closeHost)
	if s.Config.OnHost != nil {
		s.Config.OnHost(s.Host)
	}
	return nil
}

// connectHost has the host close before the database, which its plugins use.
func (s *Station) connectHost(context.Context) error {
	s.OnClose(s.closeHost)
	s.OnClose(topics.Listen(s.Registry, func(topics.LateHookEnded) { s.pollBoards() }))
	return nil
}

func (s *Station) openJobs(ctx context.Context) (err error) {
	config := jobs.Config{
		Store: s.Store, Pipeline: s.Host, Guard: s.guard, Approvals: s.Approvals,
		Assistants: s.Config.Assistants, Projects: s.Config.Projects, Concurrency: s.Config.Concurrency,
	}
	if s.Config.Home != "" {
		config.LearnSecrets = s.learnSecrets
	}
	if !slices.ContainsFunc(config.Assistants, func(a assistant.Assistant) bool { return a.Describe(ctx).ID == assistant.EchoID }) {
		config.Assistants = append(slices.Clip(config.Assistants), assistant.Echo(assistant.EchoID))
	}
	s.Jobs, err = jobs.Open(ctx, s.Registry, config)
	if err == nil {
		s.OnClose(s.Jobs.Close)
	}
	return err
}
