package loader_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/manifests"
)

// slowScript takes esbuild more than twenty seconds.
func slowScript() fstest.MapFS {
	source := "let a = " + strings.Repeat("a?(b):c=>", 40) + "x" + strings.Repeat("(a=", 20_000) + "1" + strings.Repeat(")", 20_000)
	return guests.Script("p", source, guests.Keys{"entry": "plugin.ts"})
}

// indentedScript grows fifty times as it is bundled.
func indentedScript(files int) fstest.MapFS {
	folder := guests.Script("p", "export default {};", nil)
	source := "globalThis.f = (a) => " + strings.Repeat("{", 50) + strings.Repeat("a;", 50_000) + strings.Repeat("}", 50)
	for i := range files {
		folder[fmt.Sprint(i, ".js")] = &fstest.MapFile{Data: []byte(source)}
		folder["plugin.js"].Data = fmt.Appendf(folder["plugin.js"].Data, "import './%d.js';", i)
	}
	return folder
}

func withSchema(schema string) fstest.MapFS {
	return guests.Folder("p", guests.SlowToCompile(1), doing(schema))
}

func slowSchema() fstest.MapFS {
	return withSchema(`{"allOf": [` + strings.Repeat("{},", 40_000) + `{}]}`)
}

func TestAnErrorNamesTheLimitThatWasPassed(t *testing.T) {
	for _, c := range []struct {
		folder fs.FS
		limits limits
		want   string
	}{
		{module(20_000), limits{"compileMs": 300}, "plugin.wasm: compiling takes more than 300ms (compileMs)"},
		{module(20_000), limits{"childMemoryMiB": 64}, "plugin.wasm: compiling takes more than 64 MiB of memory (childMemoryMiB)"},
		{slowScript(), limits{"bundleMs": 300}, "plugin.ts: bundling takes more than 300ms (bundleMs)"},
		{indentedScript(40), limits{"childMemoryMiB": 64}, "plugin.js: bundling takes more than 64 MiB of memory (childMemoryMiB)"},
		{indentedScript(1), limits{"scriptBytes": 200_000}, "plugin.js: the bundled script has more than 1600000 bytes"},
		{slowSchema(), limits{"compileMs": 3000}, "$.operations: compiling the schemas takes more than 200ms (1/15 of compileMs)"},
		{withSchema(`{"pattern": "(?i)` + strings.Repeat("[B-𞤀]", 900) + `"}`), limits{"compileMs": 3000}, "compiling the schemas takes more than 200ms"},
		{withSchema(`{"pattern": "(?:` + strings.Repeat("a", 3000) + `){1000}"}`), limits{"childMemoryMiB": 64}, "compiling the schemas takes more than 64 MiB"},
	} {
		r := newRig(t, "", c.limits)
		err := r.try(c.folder)
		if _, blamesFiles := errors.AsType[manifests.Problems](err); !blamesFiles || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestLargeSchemasStillLoad(t *testing.T) {
	r := newRig(t, "", nil)
	r.answers(withSchema(`{"description": "`+strings.Repeat("x", 100_000)+`"}`), "{}")
}

func TestCancellingEndsALoad(t *testing.T) {
	const hour = 3_600_000
	r := newRig(t, "", limits{"compileMs": hour, "bundleMs": hour, "childMemoryMiB": 1 << 20})
	for _, folder := range []fs.FS{module(40_000), slowScript(), slowSchema()} {
		ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
		_, err := r.Host.Prepare(ctx, folder)
		cancel()
		if abi.CodeOf(err) != abi.Timeout {
			t.Errorf("got %v", err)
		}
	}
	r.answers(module(1), "{}")
}

func TestACancelledLoadDoesNotCostTheEngine(t *testing.T) {
	dir := t.TempDir()
	r := newRig(t, dir, nil)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() { // the engine compiles once the bundle has been kept
		defer cancel()
		for ; ctx.Err() == nil; time.Sleep(time.Millisecond) {
			if kept, _ := fs.Glob(os.DirFS(dir), "*/*.bundle"); kept != nil {
				return
			}
		}
	}()
	if _, err := r.Host.Prepare(ctx, script(t, "[1]")); abi.CodeOf(err) != abi.Cancelled {
		t.Fatalf("got %v", err)
	}
	r.answers(script(t, "[1]"), "[1]")
}
