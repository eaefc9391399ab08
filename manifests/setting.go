package manifests

import (
	"fmt"
	"slices"
)

// Setting is a value that the owner gives a plugin.
type Setting struct {
	Key      string `json:"key"`
	Label    string `json:"label"`
	Type     string `json:"type"`
	Required bool   `json:"required,omitempty"`
	Default  string `json:"default,omitempty"`
	Help     string `json:"help,omitempty"`
	Pattern  string `json:"pattern,omitempty"`
}

// settingCapabilities lists what the settings of a valid manifest ask for.
func settingCapabilities([]Setting) []Capability { return nil }

func (v validator) settings(m *Manifest) {
	settings := m.Settings
	if limit := v.Bounds().Settings; len(settings) > limit {
		v.addf("$.settings", "there are %d settings; keep at most %d", len(settings), limit)
		return
	}
	for i, s := range settings {
		place := fmt.Sprintf("$.settings[%d]", i)
		if v.match(place+".key", s.Key, settingForm) && slices.ContainsFunc(settings[:i], func(other Setting) bool { return other.Key == s.Key }) {
			v.addf(place+".key", "%q is defined twice; rename one", s.Key)
		}
		if s.Type != "" && s.Type != "text" {
			v.unknown(place+".type", "type", s.Type, []string{"text"})
		}
		v.short(place+".label", s.Label, labelBytes)
		v.short(place+".help", s.Help, helpBytes)
		v.short(place+".default", s.Default, v.Bounds().SettingBytes)
	}
}
