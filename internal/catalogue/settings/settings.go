// Package settings decides whether values may stand as a plugin's settings.
// No error quotes a value, which may be a secret.
package settings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/catalogue/limits"
	"github.com/patchbay-host/patchbay/manifests"
)

// Validator checks values against a manifest.
type Validator struct {
	Limits *limits.Limits
	// Match applies a setting's pattern. Without it, patterns are left for
	// when the plugin starts.
	Match func(pattern, value string) (bool, error)
	// EmptyMustMatch holds a value that is given as "" to its pattern, as the
	// made format does. Otherwise "" means that there is none.
	EmptyMustMatch bool
}

// Resolved is all of a plugin's settings.
type Resolved struct {
	// Values has every declared key, with the defaults filled in.
	Values map[string]string
	// Lacking says which required setting has no value, or is "".
	Lacking string
}

// Resolve checks what was given, and the defaults that stand in for the rest.
func (v Validator) Resolve(m *manifests.Manifest, given map[string]string) (Resolved, error) {
	resolved := Resolved{Values: map[string]string{}}
	for _, s := range m.Settings {
		value, isGiven := given[s.Key]
		value = cmp.Or(value, s.Default)
		if err := v.check(m.ID, s, value, isGiven); err != nil {
			return Resolved{}, err
		}
		if s.Required && value == "" && resolved.Lacking == "" {
			resolved.Lacking = fmt.Sprintf("its setting %s (%s) needs a value", s.Key, s.Label)
		}
		resolved.Values[s.Key] = value
	}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if _, declared := resolved.Values[key]; !declared {
			return Resolved{}, errUnknown(m, key)
		}
	}
	return resolved, nil
}

// Check checks one value.
func (v Validator) Check(m *manifests.Manifest, key, value string) error {
	for _, s := range m.Settings {
		if s.Key == key {
			return v.check(m.ID, s, value, true)
		}
	}
	return errUnknown(m, key)
}

func (v Validator) check(id string, s manifests.Setting, value string, isGiven bool) error {
	if len(value) > v.Limits.SettingBytes {
		return abi.Errorf(abi.InvalidInput, "setting %s of plugin %s has %d bytes", s.Key, id, len(value)).Next("shorten it to %d", v.Limits.SettingBytes)
	}
	if s.Pattern == "" || v.Match == nil {
		return nil
	}
	matches, err := v.Match(s.Pattern, value)
	if err != nil {
		return abi.Errorf(abi.InvalidInput, "the pattern of setting %s in plugin %s: %v", s.Key, id, err).Next("correct it in plugin.json")
	}
	mustMatch := value != "" || isGiven && v.EmptyMustMatch
	if mustMatch && !matches {
		return abi.Errorf(abi.InvalidInput, "setting %s of plugin %s does not match %s", s.Key, id, s.Pattern).Next("give a value that does")
	}
	return nil
}

func errUnknown(m *manifests.Manifest, key string) error {
	var keys []string
	for _, s := range m.Settings {
		keys = append(keys, s.Key)
	}
	return abi.Errorf(abi.InvalidInput, "plugin %s has no setting %.80q", m.ID, key).Next("%s", text.Suggest(key, keys))
}
