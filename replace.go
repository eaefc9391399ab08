package patchbay

import (
	"context"
	"io/fs"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/registry"
)

// Replace is [Host.Load] for a new version of a running plugin, with no moment in
// which neither runs. The new one takes over the old one's place in the pipeline
// and its storage, but not its settings. Calls in flight finish on the old one,
// which stays if the new one fails.
//
// The plugins of a script that exports several are replaced one by one, up to the
// first that fails. After the last, those that it no longer exports are unloaded.
func (h *Host) Replace(ctx context.Context, folder fs.FS, settings map[string]string) (id string, err error) {
	err = h.whileOpen(ctx, func(ctx context.Context) (err error) {
		id, err = h.replace(ctx, folder, settings)
		return err
	})
	return id, err
}

func (h *Host) replace(ctx context.Context, folder fs.FS, settings map[string]string) (string, error) {
	packages, err := h.station.Host.Prepare(ctx, folder)
	if err != nil {
		return "", err
	}
	defer closeAll(packages)
	first := packages[0].Manifest.ID
	if _, err := h.loadedAs(first); err != nil {
		return "", err
	}
	withheld, err := h.approve(ctx, "Replace with", packages)
	if err != nil {
		return "", err
	}
	if err := ctx.Err(); err != nil {
		return "", abi.AsError(err)
	}
	old, err := h.loadedAs(first) // again, since the approver may have taken long
	if err != nil {
		return "", err
	}
	var started []string
	for _, pkg := range packages {
		id := pkg.Manifest.ID
		before := len(old)
		old = slices.DeleteFunc(old, func(other string) bool { return strings.EqualFold(other, id) })
		options := host.Options{Source: embedded, Withheld: withheld, Settings: settings, Replace: len(old) < before}
		if err := h.station.Host.Start(pkg, options); err != nil {
			return "", err
		}
		started = append(started, id)
		h.modules.add(started)
	}
	for _, dropped := range old {
		_ = h.Unload(dropped) // it fails only if the plugin is gone already
	}
	return first, nil
}

// loadedAs returns the running plugins for which Load returned id.
func (h *Host) loadedAs(id string) (ids []string, err error) {
	for _, p := range h.Plugins() {
		if strings.EqualFold(p.LoadedAs, id) {
			ids = append(ids, p.ID)
		}
	}
	if len(ids) == 0 {
		return nil, registry.NotFound("plugin", id).Next("Load it first")
	}
	return ids, nil
}
