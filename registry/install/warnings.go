package install

import (
	"fmt"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/manifests"
)

// What the owner should know of a plugin that installs and loads all the same.

// absentUses warns of each operation of another plugin that packages use, and
// that will not be there once they run.
func (m *Manager) absentUses(packages []Package) (warnings []string) {
	offered := map[string][]string{}
	installed := m.current()
	for _, r := range append(installed.active(), m.unmanaged(installed)...) {
		offered[strings.ToLower(r.ID)] = operationIDs(r.Current.Manifest)
	}
	for _, pkg := range packages {
		offered[strings.ToLower(pkg.Manifest.ID)] = operationIDs(pkg.Manifest)
	}
	for _, pkg := range packages {
		for _, name := range pkg.Manifest.Uses {
			plugin, operation, isPlugins := strings.Cut(name, "/")
			switch operations, present := offered[strings.ToLower(plugin)]; {
			case !isPlugins:
			case !present:
				warnings = append(warnings, fmt.Sprintf("%s uses %s, but no plugin %s is installed. Those calls fail until one is.", pkg.Manifest.ID, name, plugin))
			case !slices.Contains(operations, operation):
				warnings = append(warnings, fmt.Sprintf("%s uses %s, but %s has no such operation; %s", pkg.Manifest.ID, name, plugin, text.Suggest(operation, operations)))
			}
		}
	}
	return warnings
}

// lackingSettings warns of each required setting of these plugins that has no value.
func (rs records) lackingSettings(ids []string) (warnings []string) {
	for _, r := range rs.active() {
		if !slices.Contains(ids, r.ID) {
			continue
		}
		for _, s := range r.Current.Manifest.Settings {
			if _, set := r.setting(s); s.Required && !set && s.Default == "" {
				warnings = append(warnings, fmt.Sprintf("%s does nothing until its setting %s has a value: patchbay plugin set %s %s", r.ID, s.Key, r.ID, assignment(s)))
			}
		}
	}
	return warnings
}

func assignment(s manifests.Setting) string {
	if s.IsSecret() {
		return s.Key + "=-"
	}
	return s.Key + "=VALUE"
}
