package guests

import (
	"maps"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
)

// Script returns a plugin whose plugin.js is source, with keys added to its manifest.
func Script(id, source string, keys Keys) fstest.MapFS {
	manifest := Keys{"entry": "plugin.js"}
	maps.Copy(manifest, keys)
	folder := Folder(id, nil, manifest)
	delete(folder, "plugin.wasm")
	folder[manifest["entry"].(string)] = &fstest.MapFile{Data: []byte(source)}
	return folder
}

// Files returns a folder of text files.
func Files(contents map[string]string) fstest.MapFS {
	folder := fstest.MapFS{}
	for name, content := range contents {
		folder[name] = &fstest.MapFile{Data: []byte(content), Mode: 0o644}
	}
	return folder
}

// NeedEngine skips a test that runs scripts if the engine has not been fetched.
func NeedEngine(t testing.TB) { need(t, "host/js/engine/quickjs.wasm", "make engine") }

// NeedTypeScript returns the path of tsc, or skips the test.
func NeedTypeScript(t testing.TB) string { return need(t, "node_modules/.bin/tsc", "npm ci") }

// NeedLibraries skips a test that runs the npm packages of host/js/testdata/npm, if they are not installed.
func NeedLibraries(t testing.TB) { need(t, "host/js/testdata/npm/node_modules", "npm ci there") }

// NeedLanguages skips a test outside make test-languages, which has every compiler on its PATH.
func NeedLanguages(t testing.TB) {
	if os.Getenv("PATCHBAY_TEST_LANGUAGES") == "" {
		t.Skip("runs in make test-languages")
	}
}

// need never skips under make test, which fetches everything first.
func need(t testing.TB, file, command string) string {
	t.Helper()
	path := filepath.Join(Root(), file)
	if _, err := os.Stat(path); err != nil && os.Getenv("PATCHBAY_TEST_ALL") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skipf("%s is missing; run %s, or make test", file, command)
	}
	return path
}
