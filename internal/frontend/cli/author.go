package cli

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
	"github.com/patchbay-host/patchbay/internal/loader/made"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/spf13/cobra"
)

// authorCommands need no running host.
func authorCommands() []*cobra.Command {
	return []*cobra.Command{newInit(), newBuild(), newCheck(), newTest(), newPack(), newDev(), newTry(), newDemo(), newNotices()}
}

// dirArgument is the optional DIR of an author's command.
func dirArgument(args []string) string { return append(args, ".")[0] }

// prepare compiles the plugin at path; see openPlugin.
func prepare(ctx context.Context, h *host.Host, path string) ([]*host.Package, error) {
	folder, closeFolder, err := openPlugin(path)
	if err != nil {
		return nil, err
	}
	defer closeFolder()
	packages, err := h.Prepare(ctx, folder)
	return packages, locate(path, err)
}

// openPlugin opens a plugin's folder, its ZIP, or a file in the made format.
func openPlugin(path string) (_ fs.FS, closeFolder func(), _ error) {
	switch dir := pluginDir(path); {
	case dir == path && isFile(path) && made.Is(path):
		folder, err := made.Open(path, program.Catalogue())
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

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// pluginDir lets a folder's plugin.json, or the script that is its usual entry, stand for it.
func pluginDir(path string) string {
	name := filepath.Base(path)
	if strings.EqualFold(name, manifests.FileName) || isFile(path) && (slices.Contains(made.Entries, name) || name == "plugin.ts") {
		return filepath.Dir(path)
	}
	return path
}

// sourceDir is where the files of the plugin at path lie: beside a lone script,
// and otherwise in it.
func sourceDir(path string) string {
	if ending := strings.ToLower(filepath.Ext(path)); isFile(path) && (ending == ".mjs" || ending == ".js") {
		return filepath.Dir(path)
	}
	return pluginDir(path)
}

// locate makes a plugin's error name files as the user would open them.
func locate(path string, err error) error {
	problems, ok := errors.AsType[manifests.Problems](err)
	switch {
	case err == nil:
		return nil
	case !ok:
		return manifests.Problems{{File: path, Message: err.Error()}}
	}
	dir, located := sourceDir(path), make(manifests.Problems, len(problems))
	for i, p := range problems {
		if isLone := dir != pluginDir(path); isLone && p.File == made.Entries[0] {
			p.File = filepath.Base(path)
		}
		p.File = filepath.Join(dir, p.File)
		located[i] = p
	}
	return located
}
