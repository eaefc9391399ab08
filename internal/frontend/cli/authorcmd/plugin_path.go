package authorcmd

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/base/cache"
	"github.com/patchbay-host/patchbay/internal/script/made"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/plugins"
)

// dirArgument is the optional DIR of an author's command.
func dirArgument(args []string) string {
	if len(args) == 0 {
		return "."
	}
	return args[0]
}

// prepare compiles the plugin at path; see openPlugin.
func prepare(ctx context.Context, h *host.Host, path string) ([]*host.Package, error) {
	folder, closeFolder, err := openPlugin(ctx, path)
	if err != nil {
		return nil, err
	}
	defer closeFolder()
	packages, err := h.Prepare(ctx, folder)
	return packages, locate(path, err)
}

// openPlugin opens a plugin's folder, its ZIP, a file in the made format, a file of rules, or builtin:NAME.
func openPlugin(ctx context.Context, path string) (_ fs.FS, closeFolder func(), _ error) {
	if name, isBuiltin := strings.CutPrefix(path, plugins.Prefix); isBuiltin {
		folder, err := plugins.Open(name)
		return folder, func() {}, err
	}
	dir := pluginDir(path)
	switch {
	case isLoneRules(path):
		folder, err := openLoneRules(path)
		return folder, func() {}, err
	case dir == path && isFile(path) && made.Is(path):
		folder, err := made.Open(ctx, path, program.Catalogue(), loneScripts())
		return folder, func() {}, locate(path, err)
	case isFile(path) && strings.EqualFold(filepath.Ext(path), ".zip"):
		archive, err := zip.OpenReader(path)
		if err != nil {
			return nil, nil, locate(path, err)
		}
		return archive, func() { archive.Close() }, nil
	default:
		root, err := os.OpenRoot(dir) // links may not lead out of the folder
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w; name a plugin's folder", path, cmp.Or(errors.Unwrap(err), err))
		}
		return root.FS(), func() { root.Close() }, nil
	}
}

// loneScripts is the cache of what such scripts import.
func loneScripts() *cache.Cache {
	dir := station.DefaultCacheDir()
	if dir == "" {
		return nil
	}
	const share = 16 // of the cache's room, on top of it
	return cache.Open(filepath.Join(dir, "scripts"), program.Catalogue().Bounds().CacheBytes/share, nil)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// pluginDir lets a folder's plugin.json, its rules, or the script that is its usual entry, stand for it.
func pluginDir(path string) string {
	name := filepath.Base(path)
	isEntry := slices.Contains(made.Entries, name) || name == "plugin.ts"
	if strings.EqualFold(name, manifests.FileName) || isEntry && isFile(path) || isRulesEntry(path) {
		return filepath.Dir(path)
	}
	return path
}

// sourceDir is where the files of the plugin at path lie: beside a lone file,
// and otherwise in it.
func sourceDir(path string) string {
	ending := strings.ToLower(filepath.Ext(path))
	if isFile(path) && (ending == ".mjs" || ending == ".js" || manifests.IsRulesFile(path)) {
		return filepath.Dir(path)
	}
	return pluginDir(path)
}

// isLoneScript reports whether the plugin at path is one script, which shares
// its folder with other things.
func isLoneScript(path string) bool { return sourceDir(path) != pluginDir(path) }

// locate makes a plugin's error name files as the user would open them.
func locate(path string, err error) error {
	if err == nil {
		return nil
	}
	problems, ok := errors.AsType[manifests.Problems](err)
	if !ok {
		return manifests.Problems{{File: path, Message: err.Error()}}
	}
	located := make(manifests.Problems, len(problems))
	for i, p := range problems {
		if p.File == made.Entries[0] && isLoneScript(path) {
			p.File = filepath.Base(path)
		}
		p.File = filepath.Join(sourceDir(path), p.File)
		located[i] = p
	}
	return located
}
