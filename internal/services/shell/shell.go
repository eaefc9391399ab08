// Package shell runs commands for plugins and clients, under a policy that the
// owner sets for each of them.
package shell

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/internal/store"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
)

// Config is what the service needs besides its registry.
type Config struct {
	Store     *store.Store
	Approvals *approval.Queue
	// Online is false on a host that must never run a real command.
	Online bool
	// Plugins lists the loaded plugins.
	Plugins func() []*registry.Principal
}

type service struct {
	Config
	registry *registry.Registry
	ctx      context.Context // ends when the host stops
	calls    sync.WaitGroup

	mu       sync.Mutex
	running  int
	inUse    map[string]int // by principal: running, or waiting for the owner
	deferred map[request]*permit
}

// request is exactly what an approval covers.
type request struct {
	principal      string
	Command, Stdin string
}

type result struct {
	Stdout   string `json:"stdout"`
	Stderr   string `json:"stderr"`
	ExitCode int    `json:"exitCode"`
	Pending  bool   `json:"pending,omitempty"`
}

// Provide registers the shell.* operations. Stop ends the commands that are
// running, and waits for that.
func Provide(r *registry.Registry, config Config) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	s := &service{Config: config, registry: r, ctx: ctx, inUse: map[string]int{}, deferred: map[request]*permit{}}
	r.Provide("shell.execute", registry.Typed(s.execute))
	r.Provide("shell.policies", registry.Typed(s.listPolicies))
	r.Provide("shell.configure", registry.Typed(s.configure))
	stopListening := topics.Listen(r, func(deleted topics.PluginDeleted) { s.forget(deleted.Key) })
	return func() {
		stopListening()
		s.mu.Lock()
		cancel()
		s.mu.Unlock()
		s.dropPermits(func(request) bool { return true })
		s.calls.Wait()
	}
}

func (s *service) execute(ctx context.Context, call *registry.Call, in request) (result, error) {
	if !s.Online {
		return result{}, abi.Errorf(abi.OperationUnavailable, "this host is a rehearsal, and has no shell").Next("run the plugin under patchbay serve")
	}
	if strings.TrimSpace(in.Command) == "" || strings.ContainsRune(in.Command, 0) {
		return result{}, abi.Errorf(abi.InvalidInput, "the command is blank, or contains a NUL")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.ctx, cancel)()
	caller := subjectOf(call.Caller)
	in.principal = caller.principal
	release, err := s.reserve(caller)
	if err != nil {
		return result{}, err
	}
	defer release()

	free, err := s.permitted(ctx, caller, in.Command)
	switch {
	case err != nil:
	case free:
	case call.Blocking:
		var approved bool
		if approved, err = s.usePermit(caller, in); !approved {
			return result{ExitCode: -1, Pending: true}, err
		}
	default:
		err = s.ask(ctx, caller, in)
	}
	if err != nil {
		return result{}, err
	}
	return s.run(ctx, in)
}

// permitted reports whether command may run without asking. It refuses if the
// caller may not even ask.
func (s *service) permitted(ctx context.Context, caller subject, command string) (bool, error) {
	var p policy
	err := s.Store.Do(ctx, func(tx *store.Tx) (err error) {
		p, err = readPolicy(tx, caller)
		return err
	})
	if err == nil && p.Level == protected {
		err = abi.Errorf(abi.PermissionDenied, "the shell policy of %s is %s", caller.name, protected).
			Next("the owner can change it with: patchbay shell level %s %s", caller.name, commandApproval)
	}
	return p.Level == fullAccess || slices.Contains(p.Commands, command), err
}

// reserve takes one of the caller's places, until release.
func (s *service) reserve(caller subject) (release func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return nil, abi.Errorf(abi.OperationUnavailable, "the host is stopping")
	}
	if s.inUse[caller.principal] >= s.registry.Limits.ShellRunsPerCaller {
		return nil, errCrowded(caller)
	}
	s.inUse[caller.principal]++
	s.calls.Add(1)
	return func() {
		defer s.calls.Done()
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.inUse[caller.principal]--; s.inUse[caller.principal] == 0 {
			delete(s.inUse, caller.principal)
		}
	}, nil
}

func errCrowded(caller subject) error {
	return abi.Errorf(abi.OperationUnavailable, "%s has too many commands running or waiting for the owner", caller.name).Next("wait for one to end")
}
