// Package plugins is the plugins that come with patchbay. They are ordinary
// ones: installed as builtin:NAME, with the usual approval, and run in the sandbox.
package plugins

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/text"
)

// Prefix and a name stand for a built-in plugin wherever a path could.
const Prefix = "builtin:"

//go:embed */*
var files embed.FS

// DefaultGuards lists those that setup installs.
func DefaultGuards() []string { return []string{"safe-shell", "secret-guard", "safe-ops"} }

// Names lists the built-in plugins.
func Names() []string {
	var names []string
	entries, _ := files.ReadDir(".") // it is embedded
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

// Open returns a built-in plugin's folder.
func Open(name string) (fs.FS, error) {
	name = strings.ToLower(name)
	if !slices.Contains(Names(), name) {
		return nil, fmt.Errorf("there is no built-in plugin %.80q; %s", name, text.Suggest(name, Names()))
	}
	return fs.Sub(files, name)
}
