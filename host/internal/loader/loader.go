// Package loader turns a plugin's folder into code that is ready to start. It
// knows the three kinds of package: WebAssembly, a script with a manifest, and
// a script in the made format. Nothing that it runs has any grant.
package loader

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/patchbay-host/patchbay/host/js"
	"github.com/patchbay-host/patchbay/host/sandbox"
	"github.com/patchbay-host/patchbay/internal/catalogue/settings"
	"github.com/patchbay-host/patchbay/manifests"
)

// Loader compiles plugins for one runtime. It is safe for concurrent use.
type Loader struct {
	// Settings checks values against patterns as a script would read them.
	Settings settings.Validator

	catalogue *manifests.Catalogue
	runtime   *sandbox.Runtime
	// engine starts the JavaScript engine when a plugin first needs it.
	engine func() (*js.Engine, error)
}

// New returns a loader. An empty scriptEngine means the built-in one.
func New(catalogue *manifests.Catalogue, runtime *sandbox.Runtime, scriptEngine []byte) *Loader {
	l := &Loader{catalogue: catalogue, runtime: runtime}
	l.Settings = settings.Validator{Limits: catalogue.Bounds(), Match: l.match}
	l.engine = sync.OnceValues(func() (*js.Engine, error) {
		// No caller's context bounds this, since all later callers get the same outcome.
		return js.NewEngine(context.Background(), runtime, catalogue, scriptEngine)
	})
	return l
}

// Package is one plugin, compiled.
type Package struct {
	Manifest *manifests.Manifest
	Files    []string
	Warnings []string
	Made     bool
	Program  sandbox.Program
}

// Load reads and compiles the plugins in folder. A fault in its files is
// reported as [manifests.Problems].
func (l *Loader) Load(ctx context.Context, folder fs.FS) ([]*Package, error) {
	manifest, err := l.catalogue.Read(folder)
	switch {
	case err != nil:
		return l.loadWithoutManifest(ctx, folder, err)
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

// match applies a JavaScript regular expression. A build without the engine
// still runs WebAssembly plugins, whose patterns Go's syntax nearly always covers.
func (l *Loader) match(pattern, value string) (bool, error) {
	engine, err := l.engine()
	if errors.Is(err, js.ErrNoEngine) {
		return regexp.MatchString(pattern, value)
	}
	if err != nil {
		return false, err
	}
	return engine.Match(pattern, value)
}
