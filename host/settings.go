package host

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/text"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

// SetSettings replaces all of a plugin's settings, or none if one is invalid.
// The plugin is then probed, and told again of each board.
func (h *Host) SetSettings(id string, values map[string]string) error {
	p, err := h.find(id)
	if err != nil {
		return err
	}
	if err := p.applySettings(values); err != nil {
		return err
	}
	p.probe()
	h.replayConnections(p)
	h.registry.Publish(registry.Event{Topic: registry.OffersChanged})
	return nil
}

func (p *plugin) applySettings(given map[string]string) error {
	var keys []string
	settings, unconfigured := map[string]string{}, ""
	for _, s := range p.manifest.Settings {
		value := cmp.Or(given[s.Key], s.Default)
		if err := p.checkSetting(s, value); err != nil {
			return err
		}
		if s.Required && value == "" {
			unconfigured = cmp.Or(unconfigured, fmt.Sprintf("its setting %s (%s) needs a value", s.Key, s.Label))
		}
		keys, settings[s.Key] = append(keys, s.Key), value
	}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if _, declared := settings[key]; !declared {
			err := abi.Errorf(abi.InvalidInput, "plugin %s has no setting %.80q", p.id, key)
			if len(keys) > 0 {
				err.NextAction = "did you mean " + text.Nearest(key, keys) + "?"
			}
			return err
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.settings, p.health.unconfigured = settings, unconfigured
	return nil
}

// checkSetting never quotes the value, which may be a secret.
func (p *plugin) checkSetting(s manifests.Setting, value string) error {
	if limit := p.limit("settingBytes"); len(value) > limit {
		return abi.Errorf(abi.InvalidInput, "setting %s of plugin %s has %d bytes", s.Key, p.id, len(value)).Next("shorten it to %d", limit)
	}
	if s.Pattern == "" {
		return nil
	}
	matches, err := regexp.MatchString(s.Pattern, value)
	switch {
	case err != nil:
		return abi.Errorf(abi.InvalidInput, "the pattern of setting %s in plugin %s: %v", s.Key, p.id, err).Next("correct it in plugin.json")
	case !matches && value != "":
		return abi.Errorf(abi.InvalidInput, "setting %s of plugin %s does not match %s", s.Key, p.id, s.Pattern).Next("give a value that does")
	}
	return nil
}

type settingsOutput struct {
	Settings map[string]string `json:"settings"`
}

func (p *plugin) getSettings(*registry.Call, registry.None) (settingsOutput, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return settingsOutput{p.settings}, nil
}
