package host

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"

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
	packages, err := h.prepare(ctx, folder)
	for _, pkg := range packages {
		for _, warning := range pkg.Warnings {
			if observe := h.config.OnLog; observe != nil {
				observe(LogLine{h.registry.Clock.Now(), pkg.Manifest.ID, "warn", warning})
			}
		}
	}
	return packages, err
}

func (h *Host) prepare(ctx context.Context, folder fs.FS) ([]*Package, error) {
	catalogue := h.registry.Catalogue
	manifest, err := catalogue.Read(folder)
	if err != nil {
		entry := madeEntry(catalogue, folder)
		if entry == "" {
			return nil, err
		}
		packages, madeErr := h.prepareMade(ctx, folder, entry)
		// A plugin.json beside a module without an id was meant as a manifest.
		if errors.Is(madeErr, errNoID) && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		return packages, madeErr
	}
	if !strings.EqualFold(path.Ext(manifest.Entry), ".wasm") {
		return h.prepareScript(ctx, folder, manifest)
	}
	code, err := manifests.ReadFile(folder, manifest.Entry, catalogue.Bounds().ModuleBytes)
	if err != nil {
		return nil, err
	}
	program, err := h.runtime.Compile(ctx, code)
	if err != nil {
		return nil, entryProblem(manifest, err)
	}
	return []*Package{{Manifest: manifest, Files: []string{manifest.Entry}, program: program}}, nil
}

func entryProblem(m *manifests.Manifest, err error) error {
	return manifests.Problems{{File: m.Entry, Message: err.Error()}}
}
