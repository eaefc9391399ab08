package host

import (
	"context"
	"io/fs"
	"sync"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/host/sandbox"
	"github.com/patchbay-host/patchbay/internal/guard/rules"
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
	Made bool
	// Rules is nil unless it is a plugin of rules, which has no program.
	Rules   *rules.Set
	calls   *rules.Filter
	program sandbox.Program

	mu sync.Mutex
	// taken says that the program has been closed, or has gone to a plugin.
	taken    bool
	starting *plugin
}

// Close releases a package that will not be started. It interrupts a
// [Host.Start] that is under way, and does nothing after one.
func (p *Package) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.starting != nil {
		p.starting.interrupt()
	}
	if !p.taken && p.program != nil {
		p.program.Close()
	}
	p.taken = true
}

// beginStart gives the program to a plugin, unless it has been taken.
func (p *Package) beginStart(newPlugin func() (*plugin, error)) (_ *plugin, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.taken {
		return nil, errStopped(p.Manifest.ID)
	}
	p.starting, err = newPlugin()
	p.taken = err == nil
	return p.starting, err
}

// endStart puts the plugin out of Close's reach.
func (p *Package) endStart() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.starting = nil
}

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
		packages = append(packages, &Package{Manifest: pkg.Manifest, Files: pkg.Files, Warnings: pkg.Warnings, Made: pkg.Made, Rules: pkg.Rules, calls: pkg.Calls, program: pkg.Program})
	}
	return packages, nil
}

// Needs lists the files of a folder that [Host.Prepare] would use. It runs none of them.
func (h *Host) Needs(ctx context.Context, folder fs.FS) ([]string, error) {
	done, err := h.use()
	if err != nil {
		return nil, err
	}
	defer done()
	names, err := h.loader.Needs(ctx, folder)
	if err != nil && ctx.Err() != nil { // the files are not to blame
		return nil, abi.AsError(ctx.Err())
	}
	return names, err
}

// StartScriptEngine does now what the first script to be prepared would have to wait for.
func (h *Host) StartScriptEngine(ctx context.Context) error {
	done, err := h.use()
	if err != nil {
		return err
	}
	defer done()
	return h.loader.StartEngine(ctx)
}
