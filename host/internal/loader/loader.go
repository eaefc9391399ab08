// Package loader turns a plugin's folder into code that is ready to start. It
// knows the four kinds of package: WebAssembly, a script with a manifest, a script
// in the made format, and rules. Nothing that it runs has any grant.
package loader

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/patchbay-host/patchbay/host/js"
	"github.com/patchbay-host/patchbay/host/sandbox"
	"github.com/patchbay-host/patchbay/internal/base/fair"
	"github.com/patchbay-host/patchbay/internal/guard/rules"
	"github.com/patchbay-host/patchbay/manifests"
)

// Loader compiles plugins for one runtime. It is safe for concurrent use.
type Loader struct {
	catalogue *manifests.Catalogue
	runtime   *sandbox.Runtime

	scriptEngine []byte
	// started holds the JavaScript engine, or nil before it has started. Whoever
	// has taken that out may start it.
	started chan *js.Engine
}

// New returns a loader. An empty scriptEngine means the built-in one.
func New(catalogue *manifests.Catalogue, runtime *sandbox.Runtime, scriptEngine []byte) *Loader {
	l := &Loader{catalogue: catalogue, runtime: runtime, scriptEngine: scriptEngine, started: make(chan *js.Engine, 1)}
	l.started <- nil
	return l
}

// engine starts the JavaScript engine when a plugin first needs it. If that is
// cancelled or fails, the next one to need it tries again.
func (l *Loader) engine(ctx context.Context) (engine *js.Engine, err error) {
	select {
	case engine = <-l.started:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if engine == nil {
		// As the host's own work: the owner's scripts wait for it too.
		engine, err = js.NewEngine(fair.WithParty(ctx, fair.Party{}), l.runtime, l.catalogue, l.scriptEngine)
	}
	l.started <- engine
	return engine, err
}

// StartEngine starts the JavaScript engine ahead of the first script.
func (l *Loader) StartEngine(ctx context.Context) error {
	_, err := l.engine(ctx)
	return err
}

// Package is one plugin, compiled.
type Package struct {
	Manifest *manifests.Manifest
	Files    []string
	Warnings []string
	Made     bool
	Calls    *rules.Filter
	// It has one of these.
	Program sandbox.Program
	Rules   *rules.Set
}

// Load reads and compiles the plugins in folder. A fault in its files is
// reported as [manifests.Problems].
func (l *Loader) Load(ctx context.Context, folder fs.FS) ([]*Package, error) {
	manifest, err := l.catalogue.ReadContext(ctx, folder)
	if err != nil {
		return l.loadWithoutManifest(ctx, folder, err)
	}
	calls, err := rules.FilterOf(manifest)
	if err != nil {
		return nil, err
	}
	packages, err := l.loadEntry(ctx, folder, manifest)
	for _, pkg := range packages {
		pkg.Calls = calls
	}
	return packages, err
}

func (l *Loader) loadEntry(ctx context.Context, folder fs.FS, manifest *manifests.Manifest) ([]*Package, error) {
	switch {
	case manifests.IsRulesFile(manifest.Entry):
		return l.loadRules(ctx, folder, manifest)
	case strings.EqualFold(path.Ext(manifest.Entry), ".wasm"):
		return l.loadModule(ctx, folder, manifest)
	}
	return l.loadScript(ctx, folder, manifest)
}

// loadWithoutManifest returns manifestErr unless folder is in the made format.
func (l *Loader) loadWithoutManifest(ctx context.Context, folder fs.FS, manifestErr error) ([]*Package, error) {
	entry := madeEntry(l.catalogue, folder)
	if entry == "" {
		return nil, manifestErr
	}
	packages, err := l.loadMade(ctx, folder, entry)
	// A plugin.json beside a module without an id was meant as a manifest.
	if errors.Is(err, errNoID) && !errors.Is(manifestErr, fs.ErrNotExist) {
		return nil, manifestErr
	}
	return packages, err
}

func (l *Loader) loadModule(ctx context.Context, folder fs.FS, manifest *manifests.Manifest) ([]*Package, error) {
	code, err := manifests.ReadFile(folder, manifest.Entry, l.catalogue.Bounds().ModuleBytes)
	if err != nil {
		return nil, err
	}
	program, err := l.runtime.Compile(ctx, code)
	if err != nil {
		return nil, EntryProblem(manifest, err)
	}
	return []*Package{{Manifest: manifest, Files: []string{manifest.Entry}, Program: program}}, nil
}

// EntryProblem blames a plugin's code for err.
func EntryProblem(m *manifests.Manifest, err error) error {
	return manifests.Problems{{File: m.Entry, Message: err.Error()}}
}
