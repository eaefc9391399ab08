package watch_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"
	"time"

	"github.com/patchbay-host/patchbay/host/watch"
	"github.com/patchbay-host/patchbay/internal/base/cargo"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestEveryKindOfSaveIsSeen(t *testing.T) {
	parent := t.TempDir()
	dir, link := filepath.Join(parent, "插件 1"), filepath.Join(parent, "link")
	write := func(name, content string) error {
		path := filepath.Join(parent, name)
		return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
	}
	move := func(from, to string) error { return os.Rename(filepath.Join(parent, from), filepath.Join(parent, to)) }
	if err := errors.Join(write("插件 1/a.js", "0"), os.Symlink(dir, link)); err != nil {
		t.Fatal(err)
	}

	// Each call tells what the two files hold, through the folder and through a link to it.
	seen := map[string]chan string{dir: make(chan string, 100), link: make(chan string, 100)}
	for watched, states := range seen {
		if err := watch.Folder(t.Context(), watched, func() {
			a, _ := os.ReadFile(filepath.Join(watched, "a.js"))
			b, _ := os.ReadFile(filepath.Join(watched, "new", "deep", "b.js"))
			states <- string(a) + "," + string(b)
		}); err != nil {
			t.Fatal(err)
		}
	}
	for _, step := range []struct {
		name, want string
		save       func() error
	}{
		{"in place", "1,", func() error { return write("插件 1/a.js", "1") }},
		{"in halves", "22,", func() error { return errors.Join(write("插件 1/a.js", "2"), write("插件 1/a.js", "22")) }},
		{"rename over", "3,", func() error {
			return errors.Join(write("插件 1/.a.tmp", "3"), move("插件 1/.a.tmp", "插件 1/a.js"))
		}},
		{"new subfolder", "3,4", func() error { return write("插件 1/new/deep/b.js", "4") }},
		{"inside it", "3,5", func() error { return write("插件 1/new/deep/b.js", "5") }},
		{"replaced", "6,", func() error {
			return errors.Join(write("next/a.js", "6"), move("插件 1", "old"), move("next", "插件 1"))
		}},
		{"inside the replacement", "7,", func() error { return write("插件 1/a.js", "7") }},
		{"removed", ",", func() error { return os.RemoveAll(dir) }},
		{"made again", "8,", func() error { return write("插件 1/a.js", "8") }},
		{"inside that", "9,", func() error { return write("插件 1/a.js", "9") }},
	} {
		if err := step.save(); err != nil {
			t.Fatal(err)
		}
		for watched, states := range seen {
			for got := ""; got != step.want; {
				select {
				case got = <-states:
				case <-time.After(30 * time.Second):
					t.Fatalf("%s: the watch of %s last saw %q", step.name, watched, got)
				}
			}
		}
	}
}

func TestAMissingFolderIsAnError(t *testing.T) {
	if err := watch.Folder(t.Context(), filepath.Join(t.TempDir(), "none"), func() {}); !errors.Is(err, fs.ErrNotExist) {
		t.Error(err)
	}
}

func TestCargosOutputIsNotWatched(t *testing.T) {
	for marker, wantWatched := range map[string]bool{cargo.SDKManifest: false, "Cargo.toml": true} {
		dir := t.TempDir()
		if err := os.CopyFS(dir, fstest.MapFS{marker: {}, "target/release/plugin.wasm": {}, "src/target/lib.rs": {}}); err != nil {
			t.Fatal(err)
		}
		watched := watch.Watched(t, dir)
		if slices.Contains(watched, "target/release") != wantWatched || !slices.Contains(watched, "src/target") {
			t.Errorf("beside %s, these are watched: %q", marker, watched)
		}
	}
}
