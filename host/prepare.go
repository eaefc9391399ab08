package host

import (
	"context"
	"io/fs"

	"github.com/patchbay-host/patchbay/host/sandbox"
	"github.com/patchbay-host/patchbay/manifests"
)

// Package is a plugin that has been read and compiled, and is ready to start.
// Hand it to [Host.Start] once, or close it.
type Package struct {
	Manifest *manifests.Manifest
	program  sandbox.Program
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
	catalogue := h.registry.Catalogue
	manifest, err := catalogue.Read(folder)
	if err != nil {
		return nil, err
	}
	code, err := manifests.ReadFile(folder, manifest.Entry, catalogue.Limit("moduleBytes"))
	if err != nil {
		return nil, err
	}
	program, err := h.runtime.Compile(ctx, code)
	if err != nil {
		return nil, entryProblem(manifest, err)
	}
	return []*Package{{Manifest: manifest, program: program}}, nil
}

func entryProblem(m *manifests.Manifest, err error) error {
	return manifests.Problems{{File: m.Entry, Message: err.Error()}}
}

// scripts is the state that script plugins share.
type scripts struct{}
