package pipeline

import (
	"context"

	"github.com/patchbay-host/patchbay/registry"
)

// The names of a repository's policy, from the top of its workspace, and of the
// file in its Git folder by which the host knows the clone that the owner trusted.
const (
	PolicyFile    = ".patchbay/policy.toml"
	TrustMarkFile = "patchbay-trust"
)

// Policies are what repositories add to the guards of their own sessions.
type Policies interface {
	// Rules returns those that count in a workspace now, or nil. Those of the repositories around it do too.
	Rules(workspace string) Rules
	// Plugins starts its trusted plugins if need be, and waits a while for those
	// with the hook. None of them is stopped before release is called.
	Plugins(ctx context.Context, workspace, hook string) (plugins []Confined, release func())
	// Warnings says what of its policy does not count, and why.
	Warnings(workspace string) []string
	// Tell gives the owner each of those warnings once, as of the last call of Rules.
	// If canWarn, it also returns those that no assistant has shown yet.
	Tell(workspace string, canWarn bool) string
}

// Confined is a plugin that gets only the questions which name it.
type Confined struct {
	Expected
	// Running is nil unless it runs.
	Running Running
	// Twin, if set, is the source of an installed plugin that would do the same work again.
	Twin string
}

// Running is a confined plugin that the host has started.
type Running interface {
	// Offer gives it an event, if it has that hook.
	Offer(registry.Event)
	// State is as in the catalogue's PluginStatus.
	State() (state, reason string)
	Stop()
}
