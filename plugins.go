package patchbay

import (
	"context"
	"io/fs"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/registry/approval"
)

// Plugin is a snapshot of a loaded plugin.
type Plugin struct {
	ID, Version string
	// State is "active", "unavailable" (by its probe, or for want of a
	// setting) or "suspended" (after overruns). Reason explains the last two.
	State, Reason string
	// Overruns and DroppedEvents count from when it was loaded.
	Overruns, DroppedEvents int
	// LoadedAs is the id that Load returned for it. That is ID, except for the
	// later plugins of a script that exports several.
	LoadedAs string
	// Required is as in [Host.Require].
	Required bool
}

// Load compiles and starts the plugin whose plugin.json is at the root of
// folder, last in the turn pipeline, and returns its id. Settings may be nil.
// A plugin that fails to load leaves the host as it was. If a script exports
// several plugins, the id is the first one's, and stands for all in Unload.
// The plugin's own start and probe run out their budgets even if ctx ends.
func (h *Host) Load(ctx context.Context, folder fs.FS, settings map[string]string) (id string, err error) {
	err = h.whileOpen(ctx, func(ctx context.Context) (err error) {
		id, err = h.load(ctx, folder, settings)
		return err
	})
	return id, err
}

func (h *Host) load(ctx context.Context, folder fs.FS, settings map[string]string) (id string, err error) {
	packages, err := h.station.Host.Prepare(ctx, folder)
	if err != nil {
		return "", err
	}
	defer closeAll(packages)
	withheld, err := h.approve(ctx, "Load", packages)
	if err != nil {
		return "", err
	}
	ids, err := h.station.Start(packages, func(*host.Package) host.Options {
		return host.Options{Source: embedded, Withheld: withheld, Settings: settings}
	})
	if err != nil {
		return "", err
	}
	h.modules.add(ids)
	if err := ctx.Err(); err != nil {
		_ = h.Unload(ids[0]) // it fails only if the host has closed
		return "", abi.AsError(err)
	}
	return ids[0], nil
}

// embedded is the source of every plugin that a Host runs.
const embedded = "embedded"

// closeAll frees those that have not been started.
func closeAll(packages []*host.Package) {
	for _, pkg := range packages {
		pkg.Close()
	}
}

func (h *Host) approve(ctx context.Context, verb string, packages []*host.Package) (withheld []string, err error) {
	if !h.approves {
		return nil, nil
	}
	first := packages[0].Manifest
	request := approval.Request{Kind: approval.Install, Summary: verb + " " + first.ID + " " + first.Version}
	for _, pkg := range packages {
		for _, capability := range h.station.Registry.Catalogue.Capabilities(pkg.Manifest) {
			request.Grants = append(request.Grants, approval.Grant{Capability: capability})
		}
	}
	decision, err := h.station.Approvals.Ask(ctx, request)
	if err == nil && !decision.Approved {
		err = abi.Errorf(abi.PermissionDenied, "the approver refused plugin %s", first.ID)
	}
	return decision.Withhold, err
}

// Unload stops a plugin, and the others that were loaded as it. Their storage
// stays, for when they are loaded again.
func (h *Host) Unload(id string) error {
	if h.closed.Load() {
		return errClosed()
	}
	others, gone := h.modules.remove(id)
	for _, other := range others {
		_ = h.station.Host.Unload(other) // it fails only if the plugin is gone already
	}
	if gone {
		return nil
	}
	return h.station.Host.Unload(id)
}

// Plugins describes the loaded plugins, in turn order.
func (h *Host) Plugins() []Plugin {
	var plugins []Plugin
	for _, s := range h.station.Host.Plugins() {
		plugins = append(plugins, Plugin{s.ID, s.Version, string(s.State), s.Reason, s.Overruns, s.DroppedEvents, h.modules.loadedAs(s.ID), s.Required})
	}
	return plugins
}

// Approver decides a request in the owner's place. It may be called
// concurrently, and its context ends if the request is withdrawn.
type Approver func(ctx context.Context, request Approval) Decision

// Approval is a request for the owner.
type Approval struct {
	// Kind is "install" for a Load or a Replace, or "job".
	Kind    string
	Summary string
	// Facts is what to show, by label, such as a job's whole "Instruction".
	Facts map[string]string
	// Grants is what a plugin asks for, the riskiest first.
	Grants []Grant
}

// Grant is one capability, with a Risk of "low", "medium" or "high".
type Grant struct{ Name, Description, Risk string }

// Decision answers an [Approval]. The zero value refuses.
type Decision struct {
	Approved bool
	// Withhold names grants that the plugin must do without.
	Withhold []string
}

func (approve Approver) decide(ctx context.Context, request approval.Request) approval.Decision {
	shown := Approval{Kind: string(request.Kind), Summary: request.Summary, Facts: map[string]string{}}
	for _, fact := range request.Facts {
		shown.Facts[fact.Label] = fact.Value
	}
	for _, g := range request.Grants {
		shown.Grants = append(shown.Grants, Grant{g.Grant, g.Description, string(g.Risk)})
	}
	decision := approve(ctx, shown)
	return approval.Decision{Approved: decision.Approved, Withhold: decision.Withhold}
}
