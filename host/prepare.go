package host

import (
	"context"
	"io/fs"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/host/sandbox"
	"github.com/patchbay-host/patchbay/manifests"
)

// Package is a plugin that has been read and compiled, and is ready to start.
// Hand it to [Host.Start] once, or close it.
type Package struct {
	Manifest *manifests.Manifest
	// Files are those of the folder that hold its code.
	Files []string
	// Warnings are faults that do not stop it from loading.
	Warnings []string
	// Made says that it is in the made format, so that no file holds its manifest.
	Made    bool
	program sandbox.Program
}

// Close releases a package that will not be started.
func (p *Package) Close() { p.program.Close() }

// Prepare reads and compiles the plugins in folder, granting them nothing.
// A fault in its files is reported as [manifests.Problems].
func (h *Host) Prepare(ctx context.Context, folder fs.FS) ([]*Package, error) {
	done, err := h.use()
	if err != nil {
		return nil, err
	}
	defer done()
	loaded, err := h.loader.Load(ctx, folder)
	if err != nil && ctx.Err() != nil { // the files are not to blame
		return nil, abi.AsError(ctx.Err())
	}
	if err != nil {
		return nil, err
	}
	var packages []*Package
	for _, pkg := range loaded {
		for _, warning := range pkg.Warnings {
			h.newReporter(pkg.Manifest.ID).log("warn", warning)
		}
		packages = append(packages, &Package{Manifest: pkg.Manifest, Files: pkg.Files, Warnings: pkg.Warnings, Made: pkg.Made, program: pkg.Program})
	}
	return packages, nil
}
