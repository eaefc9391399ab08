package rehearsal

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

// Resolve makes the request for an operation's name: that of the first plugin
// that has it, unless the name says which, or else the host's.
func (r *Rehearsal) Resolve(name string, input json.RawMessage) (registry.Request, manifests.Kind) {
	request := registry.Named(name)
	request.Input = input
	plugins := r.Host.Plugins()
	for _, p := range plugins {
		for _, op := range p.Manifest.Operations {
			if op.ID == request.Operation && (request.Plugin == "" || strings.EqualFold(request.Plugin, p.ID)) {
				request.Plugin = p.ID
				return request, op.Kind
			}
		}
	}
	if op := r.Registry.Catalogue.Operation(name); op != nil {
		return request, op.Kind
	}
	if request.Plugin == "" && len(plugins) > 0 {
		request.Plugin = plugins[0].ID // so that the refusal suggests one of its operations
	}
	return request, manifests.Once
}

// SettingsFor picks m's share of settings that are given to several plugins at
// once. A key that none of them has stays in, for the host to refuse.
func SettingsFor(m *manifests.Manifest, all []*manifests.Manifest, settings map[string]string) map[string]string {
	share := maps.Clone(settings)
	maps.DeleteFunc(share, func(key, _ string) bool {
		has := func(m *manifests.Manifest) bool {
			return slices.ContainsFunc(m.Settings, func(s manifests.Setting) bool { return s.Key == key })
		}
		return !has(m) && slices.ContainsFunc(all, has)
	})
	return share
}

// SetSettings gives each loaded plugin its share of settings.
func (r *Rehearsal) SetSettings(settings map[string]string) error {
	var all []*manifests.Manifest
	for _, p := range r.Host.Plugins() {
		all = append(all, p.Manifest)
	}
	for _, m := range all {
		if err := r.Host.SetSettings(m.ID, SettingsFor(m, all, settings)); err != nil {
			return err
		}
	}
	return nil
}
