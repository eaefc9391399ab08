package authorcmd

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing/fstest"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/guard/rules/rulefile"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// A file of rules that is in no plugin, such as the owner's.

func isLoneRules(path string) bool {
	return manifests.IsRulesFile(path) && isFile(path) && !isRulesEntry(path)
}

// isRulesEntry reports whether the manifest beside a file names it as its rules.
func isRulesEntry(path string) bool {
	if !manifests.IsRulesFile(path) {
		return false
	}
	m, err := program.Catalogue().Read(os.DirFS(filepath.Dir(path)))
	return err == nil && m.Entry == filepath.Base(path)
}

// openLoneRules makes up the plugin that has such a file for its entry.
func openLoneRules(path string) (fs.FS, error) {
	name := filepath.Base(path)
	content, err := manifests.ReadFile(os.DirFS(filepath.Dir(path)), name, program.Catalogue().Bounds().RulesBytes)
	if err != nil {
		return nil, locate(path, err)
	}
	manifest := manifests.Manifest{APIVersion: abi.Version, ID: "rules", Version: "0.0.0", Entry: name}
	if isOwnersRules(path) {
		manifest.ID = manifests.OwnerID
	}
	return fstest.MapFS{manifests.FileName: {Data: registry.MustEncode(manifest)}, name: {Data: content}}, nil
}

func isOwnersRules(path string) bool {
	home, _ := client.Home() // a user without one has no rules there
	given, _ := os.Stat(path)
	owners, _ := os.Stat(filepath.Join(home, rulefile.Name))
	return home != "" && os.SameFile(given, owners)
}
