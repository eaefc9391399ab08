package host

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/host/js"
	"github.com/patchbay-host/patchbay/internal/base/text"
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
		_, isGiven := given[s.Key]
		if err := p.host.checkSetting(p.id, s, value, isGiven && p.isMade()); err != nil {
			return err
		}
		if s.Required && value == "" {
			unconfigured = cmp.Or(unconfigured, fmt.Sprintf("its setting %s (%s) needs a value", s.Key, s.Label))
		}
		keys, settings[s.Key] = append(keys, s.Key), value
	}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if _, declared := settings[key]; !declared {
			return abi.Errorf(abi.InvalidInput, "plugin %s has no setting %.80q", p.id, key).Next("%s", text.Suggest(key, keys))
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.settings, p.health.unconfigured = settings, unconfigured
	return nil
}

func (p *plugin) isMade() bool {
	script, ok := p.program.(js.Script)
	return ok && script.Role.Made
}

// checkSetting never quotes the value, which may be a secret. An empty value
// means that there is none, and passes any pattern unless evenEmpty.
func (h *Host) checkSetting(id string, s manifests.Setting, value string, evenEmpty bool) error {
	if limit := h.registry.Limits.SettingBytes; len(value) > limit {
		return abi.Errorf(abi.InvalidInput, "setting %s of plugin %s has %d bytes", s.Key, id, len(value)).Next("shorten it to %d", limit)
	}
	if s.Pattern == "" {
		return nil
	}
	matches, err := h.match(s.Pattern, value)
	switch {
	case err != nil:
		return abi.Errorf(abi.InvalidInput, "the pattern of setting %s in plugin %s: %v", s.Key, id, err).Next("correct it in plugin.json")
	case !matches && (value != "" || evenEmpty):
		return abi.Errorf(abi.InvalidInput, "setting %s of plugin %s does not match %s", s.Key, id, s.Pattern).Next("give a value that does")
	}
	return nil
}

// match applies a JavaScript regular expression. A build without the engine
// still runs WebAssembly plugins, whose patterns Go's syntax nearly always covers.
func (h *Host) match(pattern, value string) (bool, error) {
	done, err := h.use()
	if err != nil {
		return false, err
	}
	defer done()
	engine, err := h.engine()
	if errors.Is(err, js.ErrNoEngine) {
		return regexp.MatchString(pattern, value)
	} else if err != nil {
		return false, err
	}
	return engine.Match(pattern, value)
}

type settingsOutput struct {
	Settings map[string]string `json:"settings"`
}

func (p *plugin) getSettings(*registry.Call, registry.None) (settingsOutput, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return settingsOutput{p.settings}, nil
}
