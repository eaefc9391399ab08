package mcp

import (
	"context"
	"errors"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/sdk/client"
)

type operation struct {
	scope  client.Scope
	plugin string
	client.Operation
}

func (op operation) path() []string {
	if op.scope.Desktop {
		return []string{op.plugin, op.ID}
	}
	return []string{op.scope.Device, op.scope.App, op.plugin, op.ID}
}

func (op operation) isHosts() bool { return op.scope.Desktop && op.plugin == client.Host }

// isUseless reports whether a few seconds of a stream are of no use to a model.
// The events of targets.watch are empty, and an install is withdrawn when its stream is left.
func (op operation) isUseless() bool {
	return op.isHosts() && (op.ID == "targets.watch" || op.ID == "plugins.installSteps")
}

// discover returns every operation that a model may be offered, available or not.
func (b *bridge) discover(ctx context.Context) (operations []operation, err error) {
	targets, err := b.host.Targets(ctx)
	scopes := []client.Scope{client.Desktop()}
	for _, t := range targets {
		scopes = append(scopes, t.Scope())
	}
	describe := func(scope client.Scope, plugin, id string) client.Description {
		found, failure := b.host.Describe(ctx, scope, plugin, id)
		// What the host refuses has left meanwhile, and another refresh follows.
		if _, refused := errors.AsType[*abi.Error](failure); failure != nil && !refused {
			err = failure
		}
		return found
	}
	for _, scope := range scopes {
		for _, plugin := range describe(scope, "", "").Plugins {
			for _, listed := range describe(scope, plugin.ID, "").Plugin.Operations {
				op := operation{scope, plugin.ID, listed}
				if op.isHosts() && b.isUnlisted(op.ID) {
					continue
				}
				op.Operation = describe(scope, plugin.ID, op.ID).Operation
				if op.ID != "" {
					operations = append(operations, op)
				}
			}
		}
	}
	return operations, err
}

func (b *bridge) isUnlisted(hostOperation string) bool {
	entry := b.catalogue.Operation(hostOperation)
	return entry != nil && entry.Unlisted
}
