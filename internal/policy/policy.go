// Package policy follows repositories' policies for a host. Their rules count at
// once. Their commands and plugins count as the owner last trusted them.
package policy

import (
	"context"
	"fmt"
	"io/fs"
	"sync/atomic"
	"testing/fstest"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/claim"
	"github.com/patchbay-host/patchbay/internal/base/store"
	"github.com/patchbay-host/patchbay/internal/catalogue/limits"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/internal/guard/rules"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
)

// Loader fetches and runs plugins.
type Loader interface {
	// Fetch takes an absolute path, builtin:NAME, or else a release's URL, whose tag it returns.
	Fetch(ctx context.Context, path, url string) (files fstest.MapFS, tag string, err error)
	// Prepare compiles the one plugin of a folder, and grants it nothing.
	Prepare(context.Context, fs.FS) (Package, error)
}

// Package is a compiled plugin. Start it or close it. Closing it interrupts a start.
type Package struct {
	Manifest      *manifests.Manifest
	Rules         *rules.Set
	CheckSettings func(map[string]string) error
	Start         func(name, source string, withheld []string, settings map[string]string) (pipeline.Running, error)
	Close         func()
}

// Config is what a Service works with.
type Config struct {
	Store     *store.Store
	Approvals *approval.Queue
	Loader    Loader
	// Workspace returns the one that holds a folder.
	Workspace func(folder string) string
	// Erase deletes what a plugin has stored.
	Erase func(*store.Tx, *registry.Principal) error
	// Alert tells the owner something at once, and does not wait.
	Alert func(title, text string)
}

// Service provides policy.*, and is [pipeline.Policies]. It is safe for concurrent use.
type Service struct {
	config   Config
	registry *registry.Registry
	limits   *limits.Limits

	workspaces workspaces
	notices    *notices
	keeper     *keeper
	groups     *groups

	// changing is held while the trusts change, which waits for the disk.
	changing claim.Claim
	trusts   atomic.Pointer[map[string]*trust] // by repository; replaced, never changed

	stopListening func()
}

// Open reads what the owner has trusted. It starts no plugin.
func Open(ctx context.Context, r *registry.Registry, config Config) (*Service, error) {
	s := &Service{config: config, registry: r, limits: r.Limits, keeper: &keeper{store: config.Store, log: r.Log}}
	s.workspaces.most = r.Limits.PolicyWorkspaces
	trusts, err := readTrusts(ctx, config.Store)
	if err != nil {
		return nil, fmt.Errorf("read the trusted policies: %w", err)
	}
	s.trusts.Store(&trusts)
	s.notices, err = openNotices(ctx, s.keeper, r.Limits.PolicyNotices)
	if err != nil {
		return nil, fmt.Errorf("read the notices of policies: %w", err)
	}
	s.groups = newGroups(r, s.start)
	s.stopListening = r.Listen(s.hear)
	r.ProvideCancellable("policy.trust", registry.TypedStream(s.trust))
	r.ProvideCancellable("policy.distrust", registry.Typed(s.distrust))
	return s, nil
}

// Close stops the plugins, and waits for what is being stored.
func (s *Service) Close() {
	s.stopListening()
	s.groups.close()
	s.keeper.close()
}

// HasHook reports whether a workspace's trusted plugins have one.
func (s *Service) HasHook(workspace, hook string) bool {
	t := s.trustIn(workspace)
	return t != nil && t.hasHook(hook)
}

// Commands is [pipeline.Commands].
func (s *Service) Commands(workspace string) map[string]pipeline.Command {
	if t := s.trustIn(workspace); t != nil {
		return t.Commands
	}
	return nil
}

// trustIn returns nil unless the owner trusts the repository of a workspace. It costs
// one system call, and none on a host that trusts no repository.
func (s *Service) trustIn(workspace string) *trust {
	if len(*s.trusts.Load()) == 0 || workspace == "" {
		return nil
	}
	return s.trustOf(s.workspaces.get(workspace).repository())
}

func (s *Service) trustOf(r repository) *trust {
	if t := (*s.trusts.Load())[r.path]; t != nil && (t.Mark == "" || t.Mark == r.mark) {
		return t
	}
	return nil
}

// Plugins is as in [pipeline.Policies].
func (s *Service) Plugins(ctx context.Context, workspace, hook string) ([]pipeline.Confined, func()) {
	t := s.trustIn(workspace)
	if t == nil || len(t.Plugins) == 0 {
		return nil, func() {}
	}
	c, release := s.groups.use(t)
	s.groups.await(ctx, c, hook)
	return s.groups.lineup(c), release
}

// hear passes a session's changes on. A session's start thereby starts the plugins before any call needs them.
func (s *Service) hear(event registry.Event) {
	change, isChange := topics.Read[topics.OnSession](event)
	if !isChange {
		return
	}
	t := s.trustIn(change.Session.Workspace)
	if t == nil || len(t.Plugins) == 0 || change.Type == "ended" && !t.hasHook(abi.OnSession) {
		return
	}
	c, release := s.groups.use(t)
	defer release()
	s.groups.offer(c, event)
}
