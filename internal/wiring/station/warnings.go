package station

import (
	"maps"
	"slices"
)

// SetWarning has host.status show text, in place of the last one about the same
// subject, and logs it. An empty text withdraws the warning.
func (s *Station) SetWarning(subject, text string) {
	s.mu.Lock()
	isNews := s.warnings[subject] != text
	s.warnings[subject] = text
	s.mu.Unlock()
	if isNews && text != "" {
		s.Registry.Log.Warn(text)
	}
}

// addTroubles puts in a status what the host is doing without.
func (s *Station) addTroubles(status map[string]any) {
	if err := s.Store.Fault(); err != nil {
		status["cannotStore"] = err.Error()
	}
	ofRules := s.ownerRules.Current().Warning()
	policies, ofPolicies := s.Policies.Status()
	if policies != nil {
		status["policies"] = policies
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	warnings := slices.DeleteFunc(append(slices.Sorted(maps.Values(s.warnings)), ofRules), func(text string) bool { return text == "" })
	warnings = append(warnings, ofPolicies...)
	if len(warnings) > 0 {
		status["warnings"] = warnings
	}
}
