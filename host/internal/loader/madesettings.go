package loader

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/manifests"
)

const madeSettingsFile = "settings.json"

// addMadeSettings reads plugin.json and settings.json. The values in the second
// become defaults, so that they hold until the owner sets others. What is
// invalid costs only its values, and a warning.
func (l *Loader) addMadeSettings(folder fs.FS, packages []*Package) {
	c, validator := l.catalogue, l.Settings()
	warn := func(err error) {
		packages[0].Warnings = append(packages[0].Warnings, "ignored "+strings.ReplaceAll(err.Error(), "\n", " | "))
	}
	read := func(file string, to any) bool {
		document, err := manifests.ReadFile(folder, file, c.Bounds().ManifestBytes)
		if err == nil {
			err = c.Decode(file, document, to)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			warn(err)
		}
		return err == nil
	}
	// adopt gives the settings to the plugin with this id, or to all.
	adopt := func(id, file string, settings []manifests.Setting) bool {
		trial := *packages[0].Manifest
		trial.Settings = settings
		err := c.Validate(&trial)
		for _, s := range settings {
			if err == nil {
				_, err = validator.Check(&trial, s.Key, s.Default)
			}
		}
		if err != nil {
			warn(fmt.Errorf("%s: %s", file, strings.ReplaceAll(err.Error(), manifests.FileName+": ", "")))
			return false
		}
		for _, pkg := range packages {
			if id == "" || id == pkg.Manifest.ID {
				pkg.Manifest.Settings = settings
			}
		}
		return true
	}

	var described madeDescription
	if !read(manifests.FileName, &described) {
		described = madeDescription{}
	}
	if described.ID != "" && !slices.ContainsFunc(packages, func(pkg *Package) bool { return pkg.Manifest.ID == described.ID }) {
		warn(fmt.Errorf("%s: its id %.100q is not the module's; make them equal", manifests.FileName, described.ID))
		described = madeDescription{}
	}
	for i, s := range described.Settings {
		// There, these stood for the host's own credentials.
		if strings.Contains(s.Default, "${MADE_LLM_") {
			warn(fmt.Errorf("the default of %.40s, since plugins get no ${MADE_LLM_*} here; give it a value", s.Key))
			described.Settings[i].Default = ""
		}
	}
	if !adopt(described.ID, manifests.FileName, described.Settings) {
		described.Settings = nil
	}
	var values map[string]string
	if read(madeSettingsFile, &values) {
		adopt(described.ID, madeSettingsFile, withDefaults(described.Settings, values))
	}
}

type madeDescription struct {
	ID       string              `json:"id"`
	Settings []manifests.Setting `json:"settings"`
}

// withDefaults declares the keys that settings lacks, as the made format keeps those too.
func withDefaults(settings []manifests.Setting, values map[string]string) []manifests.Setting {
	settings = slices.Clone(settings)
	for i, s := range settings {
		settings[i].Default = cmp.Or(values[s.Key], s.Default)
		delete(values, s.Key)
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		settings = append(settings, manifests.Setting{Key: key, Default: values[key]})
	}
	return settings
}
