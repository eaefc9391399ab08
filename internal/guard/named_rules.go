package guard

import (
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/manifests"
)

// The rules that are in no plugin.

// namedRules returns those that count now.
func (s *Service) namedRules() []pipeline.NamedRules {
	if set := s.config.OwnerRules.Current().Rules; set.Len() > 0 {
		return []pipeline.NamedRules{{ID: manifests.OwnerID, Rules: set}}
	}
	return nil
}

// ruleWarnings says why they are not what their files have.
func (s *Service) ruleWarnings() []string {
	if warning := s.config.OwnerRules.Current().Warning(); warning != "" {
		return []string{warning}
	}
	return nil
}
