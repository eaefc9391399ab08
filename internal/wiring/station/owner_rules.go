package station

import (
	"context"

	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/guard/rules/rulefile"
	"github.com/patchbay-host/patchbay/internal/services/notify"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// The owner's rules.toml, which counts as a required plugin.

func (s *Station) openOwnerRules(context.Context) error {
	if s.Config.Home == "" {
		return nil
	}
	s.ownerRules = rulefile.Open(s.Config.Home, s.Registry.Limits, s.ownerRulesChanged)
	s.OnClose(s.ownerRules.Close)
	// The installer writes the mark as it opens, and must not take it away meanwhile.
	s.homeMu.Lock()
	defer s.homeMu.Unlock()
	s.ownerHasRules = s.ownerRules.Current().Rules.Len() > 0
	return nil
}

// RefreshOwnerRules takes in a save before the next call would.
func (s *Station) RefreshOwnerRules() { s.ownerRules.Current() }

func (s *Station) ownerRulesChanged(c rulefile.Change) {
	log := s.Registry.Log
	if c.Mistake != nil {
		log.Warn(c.Warning())
	}
	if c.Broke {
		notify.Alerts(s.Registry, s.Config.Notify)("Your "+rulefile.Name+" has a mistake", c.Warning())
	}
	if c.Unstored != nil {
		log.Warn("the copy of the owner's last good rules is out of date", "error", c.Unstored)
	}
	if err := s.markOwnerRules(c.Rules.Len() > 0); err != nil {
		log.Error("assistants' hooks may misjudge a host that is down", "error", err)
	}
}

// ownerRulesStatus is empty for a home that has neither a rule nor a mistake.
func (s *Station) ownerRulesStatus() []client.PluginStatus {
	status := client.PluginStatus{ID: manifests.OwnerID, Version: rulefile.Name}
	switch state := s.ownerRules.Current(); {
	case state.Rules.Len() > 0:
		status.State, status.Required = string(host.Active), true
	case state.Mistake != nil:
		status.State = "failed"
	default:
		return nil
	}
	return []client.PluginStatus{status}
}
