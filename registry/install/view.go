package install

import (
	"context"
	"slices"

	"github.com/patchbay-host/patchbay/internal/guard/rules"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

// The states of a plugin that is not running. A running one has its loader's.
const (
	loading  = "loading"
	disabled = "disabled"
	failed   = "failed"
)

// Plugin is the catalogue's Plugin.
type Plugin struct {
	ID              string            `json:"id"`
	Name            string            `json:"name"`
	Version         string            `json:"version"`
	Description     string            `json:"description"`
	Author          string            `json:"author,omitempty"`
	License         string            `json:"license,omitempty"`
	Homepage        string            `json:"homepage,omitempty"`
	State           string            `json:"state"`
	Reason          string            `json:"reason,omitempty"`
	Enabled         bool              `json:"enabled"`
	Required        bool              `json:"required,omitempty"`
	GuardsNothing   bool              `json:"guardsNothing,omitempty"`
	Unstored        string            `json:"unstored,omitempty"`
	Development     bool              `json:"development"`
	Source          string            `json:"source"`
	Tag             string            `json:"tag,omitempty"`
	Digest          string            `json:"digest,omitempty"`
	Signer          string            `json:"signer,omitempty"`
	AcceptedSigner  string            `json:"acceptedSigner,omitempty"`
	InstalledAt     string            `json:"installedAt,omitempty"`
	Since           string            `json:"since,omitempty"`
	PreviousVersion string            `json:"previousVersion,omitempty"`
	Rules           []rules.Objection `json:"rules,omitempty"`
	Grants          []Grant           `json:"grants"`
	Settings        []Setting         `json:"settings"`
	Operations      []string          `json:"operations"`
	Overruns        int               `json:"overruns"`
	Restarts        int               `json:"restarts"`
	DroppedEvents   int               `json:"droppedEvents"`
}

// Grant is something that a plugin asks for.
type Grant struct {
	manifests.Capability
	Withheld bool `json:"withheld,omitempty"`
}

// Setting is a setting with what the owner gave it. A secret has no Value.
type Setting struct {
	manifests.Setting
	Value string `json:"value"`
	Set   bool   `json:"set"`
}

// List is the output of plugins.list.
type List struct {
	Plugins []Plugin `json:"plugins"`
}

func (m *Manager) list(context.Context, *registry.Call, registry.None) (List, error) {
	return List{m.Plugins()}, nil
}

// Plugins describes the host's plugins, in turn order.
func (m *Manager) Plugins() []Plugin {
	plugins, managed := []Plugin{}, m.current()
	for _, r := range append(managed.active(), m.unmanaged(managed)...) {
		plugins = append(plugins, m.describe(&r))
	}
	return plugins
}

func (m *Manager) describe(r *record) Plugin {
	v, health := r.Current, m.running(r.ID)
	if health.State == "" {
		health.State, health.Reason = r.idleState()
	}
	p := Plugin{
		ID: r.ID, Name: v.Manifest.Name, Version: v.Manifest.Version, Description: v.Manifest.Description,
		Author: v.Manifest.Author, License: v.Manifest.License, Homepage: v.Manifest.Homepage,
		Signer: v.Signer, AcceptedSigner: m.acceptedSigner(r.ID),
		State: health.State, Reason: health.Reason, Enabled: r.Enabled, Required: r.isRequired(), Development: r.Development,
		Source: v.Origin, Tag: v.Tag, Digest: v.Digest, InstalledAt: v.InstalledAt, Since: v.Since,
		Grants: []Grant{}, Settings: []Setting{}, Operations: operationIDs(v.Manifest), Rules: health.Rules.All(),
		Overruns: health.Overruns, Restarts: health.Restarts, DroppedEvents: health.DroppedEvents,
	}
	p.GuardsNothing = p.Required && !m.canGuard(r)
	if p.State == loading || p.State == disabled { // which say it all
		p.Reason = ""
	}
	if r.Previous != nil {
		p.PreviousVersion = r.Previous.Manifest.Version
	}
	for _, c := range m.catalogue.Capabilities(v.Manifest) {
		held := slices.Contains(v.Granted, c.Grant)
		if c.Grant == manifests.RequiredGrant { // which the owner can change afterwards
			held = p.Required
		}
		p.Grants = append(p.Grants, Grant{c, !held})
	}
	for _, s := range v.Manifest.Settings {
		value, set := r.setting(s)
		if s.IsSecret() {
			value = ""
		}
		p.Settings = append(p.Settings, Setting{s, value, set})
	}
	return p
}

func (r *record) idleState() (state, reason string) {
	switch {
	case !r.Enabled:
		return disabled, "the owner has disabled it"
	case r.failure != "":
		return failed, r.failure
	}
	return loading, "it is still loading"
}

// placeholder stands for a plugin that is not running. It is never available,
// so its operations need no handlers.
func (r *record) placeholder() *registry.Offer {
	p := r.Current.Manifest
	_, reason := r.idleState()
	offer := &registry.Offer{ID: r.ID, Name: p.Name, Version: p.Version, Description: p.Description, Unavailable: func() string { return reason }}
	for _, op := range p.Operations {
		offer.Operations = append(offer.Operations, &registry.Operation{Operation: op})
	}
	return offer
}
