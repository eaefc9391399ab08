package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/rehearsal"
	"github.com/patchbay-host/patchbay/internal/station"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/spf13/cobra"
)

// authorCommands need no running host.
func authorCommands() []*cobra.Command {
	return []*cobra.Command{newTry(), newCheck(), newDemo()}
}

func rehearse(ctx context.Context, agentID string) (*rehearsal.Rehearsal, error) {
	return rehearsal.Open(ctx, station.Config{Catalogue: catalogue(), CacheDir: station.DefaultCacheDir()}, agentID)
}

// prepare compiles the plugin in a folder, which its plugin.json may stand for.
func prepare(ctx context.Context, h *host.Host, path string) ([]*host.Package, error) {
	dir := pluginDir(path)
	root, err := os.OpenRoot(dir) // links may not lead out of the folder
	if err != nil {
		return nil, fmt.Errorf("%s: %w; name a plugin's folder", path, errors.Unwrap(err))
	}
	defer root.Close()
	packages, err := h.Prepare(ctx, root.FS())
	return packages, locate(path, err)
}

func pluginDir(path string) string {
	if strings.EqualFold(filepath.Base(path), manifests.FileName) {
		return filepath.Dir(path)
	}
	return path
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
	located := make(manifests.Problems, len(problems))
	for i, p := range problems {
		p.File = filepath.Join(pluginDir(path), p.File)
		located[i] = p
	}
	return located
}
