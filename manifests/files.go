package manifests

import (
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/glob"
)

// FilesGrant is the prefix of the grant for an entry of "files".
const FilesGrant = "files:"

// fileCapabilities lists what the "files" of a valid manifest ask for.
func fileCapabilities(patterns []string) (asked []Capability) {
	for _, pattern := range patterns {
		risk := Medium
		if strings.HasPrefix(pattern, ".") || strings.Contains(pattern, "/.") { // where keys are kept
			risk = High
		}
		asked = append(asked, Capability{FilesGrant + pattern, "Read " + pattern + " in each of your projects.", risk})
	}
	return asked
}

func (v validator) files(m *Manifest) {
	if limit := v.Bounds().FilePatterns; len(m.Files) > limit {
		v.addf("$.files", "there are %d patterns; keep at most %d", len(m.Files), limit)
		return
	}
	v.each("files", m.Files, func(place, pattern string) {
		v.short(place, pattern, nameBytes)
		if err := glob.Check(pattern); err != nil {
			v.addf(place, "%.80q: %v", pattern, err)
		}
	})
}
