// Package guests makes real WebAssembly plugins for tests.
package guests

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/patchbay-host/patchbay/manifests"
)

// Root is the repository's folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

// CacheDir is a compile cache that outlasts test runs, since compiling a Go
// guest takes seconds.
func CacheDir() string {
	return filepath.Join(os.TempDir(), fmt.Sprintf("patchbay-test-cache-%d", os.Getuid()))
}

// Catalogue returns capabilities.json with some limits changed.
func Catalogue(t testing.TB, limits map[string]int64) *manifests.Catalogue {
	t.Helper()
	document, err := os.ReadFile(filepath.Join(Root(), "capabilities.json"))
	if err != nil {
		t.Fatal(err)
	}
	catalogue, err := manifests.ParseCatalogue(document)
	if err != nil {
		t.Fatal(err)
	}
	if budget := limits["hookBudgetMs"]; 4*budget > catalogue.Limits["turnMs"].Value { // so that a hook can have it
		catalogue.Limits["turnMs"] = manifests.Limit{Value: 4 * budget}
	}
	if budget := limits["hookBudgetMs"]; budget > catalogue.Limits["operationTimeoutMs"].Value { // and so can what it calls
		catalogue.Limits["operationTimeoutMs"] = manifests.Limit{Value: budget}
	}
	for name, value := range limits {
		if _, known := catalogue.Limits[name]; !known {
			panic("capabilities.json has no limit " + name)
		}
		catalogue.Limits[name] = manifests.Limit{Value: value}
	}
	return catalogue
}

// Unhurried returns limits with a minute or more for whatever a busy machine may be
// slow at, unless they name it. A benchmark keeps the real ones, which it measures against.
func Unhurried(t testing.TB, limits map[string]int64) map[string]int64 {
	if _, isBenchmark := t.(*testing.B); isBenchmark {
		return limits
	}
	all := map[string]int64{"hookBudgetMs": 60_000, "startBudgetMs": 60_000, "diskMs": 60_000, "turnMs": 240_000, "guardMs": 240_000}
	all["checkpointMs"], all["checkpointLookMs"] = 60_000, 60_000
	maps.Copy(all, limits)
	return all
}

var built sync.Map // of package path to func() ([]byte, error)

// Build compiles a package of this repository, such as "./examples/demo/brevity",
// to a guest, once for each test binary.
func Build(t testing.TB, pkg string) []byte {
	t.Helper()
	build, _ := built.LoadOrStore(pkg, sync.OnceValues(func() ([]byte, error) {
		return Go("build", "-trimpath", "-buildvcs=false", "-buildmode=c-shared", pkg)
	}))
	module, err := build.(func() ([]byte, error))()
	if err != nil {
		t.Fatal(err)
	}
	return module
}

// Go runs a go command that writes a WebAssembly file, and returns the file.
func Go(verb string, args ...string) ([]byte, error) { return GoIn(Root(), verb, args...) }

// GoIn is Go in another module's folder.
func GoIn(module, verb string, args ...string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "guest")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	out := filepath.Join(dir, "out.wasm")
	cmd := exec.Command("go", append([]string{verb, "-o", out}, args...)...)
	cmd.Dir, cmd.Env = module, append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0")
	if output, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("go %s: %w\n%s", verb, err, output)
	}
	return os.ReadFile(out)
}

// HostFlags is the GOFLAGS for a test that builds a program for this machine. Under
// make test they are the tests' own, so its libraries are compiled already.
func HostFlags() string { return "GOFLAGS=-buildvcs=false " + os.Getenv("PATCHBAY_TEST_BUILD") }

// BuildProgram compiles a package of this repository for this machine, with any more flags.
func BuildProgram(output, pkg string, flags ...string) error {
	cmd := exec.Command("go", slices.Concat([]string{"build", "-ldflags=-s", "-o", output}, flags, []string{pkg})...)
	cmd.Dir, cmd.Env = Root(), append(os.Environ(), HostFlags())
	if printed, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go build %s: %w\n%s", pkg, err, printed)
	}
	return nil
}

// Keys is some of a manifest.
type Keys = map[string]any

// Folder returns a plugin made of module, with keys added to its manifest.
func Folder(id string, module []byte, keys Keys) fstest.MapFS {
	manifest := Keys{"apiVersion": 1, "id": id, "version": "1.0.0", "entry": "plugin.wasm"}
	maps.Copy(manifest, keys)
	document, err := json.MarshalIndent(manifest, "", "  ")
	if err != nil {
		panic(err)
	}
	return fstest.MapFS{manifests.FileName: {Data: document}, "plugin.wasm": {Data: module}}
}

// Puppet returns the Go guest in ./puppet, which does as it is told. Script
// maps each hook to declare to what it does there, and becomes its settings.
func Puppet(t testing.TB, id string, script map[string]string, keys Keys) fstest.MapFS {
	t.Helper()
	return puppetFolder(id, Build(t, "./internal/dev/guests/puppet"), script, keys)
}

func puppetFolder(id string, module []byte, script map[string]string, keys Keys) fstest.MapFS {
	hooks, settings := []string{}, []Keys{}
	for _, hook := range slices.Sorted(maps.Keys(script)) {
		hooks, settings = append(hooks, hook), append(settings, Keys{"key": hook, "default": script[hook]})
	}
	manifest := Keys{"hooks": hooks, "settings": settings, "operations": []Keys{
		{"id": "echo", "kind": "once", "description": "Answers with its input."},
		{"id": "do", "kind": "once", "description": `Runs the script in "text".`},
		{"id": "ticks", "kind": "stream", "timeoutMs": 0, "description": `Counts to "count", or for ever, every "everyMs".`},
	}}
	maps.Copy(manifest, keys)
	return Folder(id, module, manifest)
}
