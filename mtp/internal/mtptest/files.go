package mtptest

import (
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Tree is files by path, with their content. A path that ends in / is an empty folder.
type Tree map[string]string

// Noise returns bytes that no other size or seed gives.
func Noise(size int, seed byte) string {
	noise := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed, byte(size), byte(size >> 8), byte(size >> 16)}).Read(noise)
	return string(noise)
}

// Dir returns a temporary folder by its real path, holding tree.
func Dir(t testing.TB, tree Tree) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	Check(t, err)
	return Write(t, dir, tree)
}

// Write adds tree to dir, and returns dir.
func Write(t testing.TB, dir string, tree Tree) string {
	t.Helper()
	for name, content := range tree {
		folder, file := filepath.Split(name)
		Check(t, os.MkdirAll(filepath.Join(dir, folder), 0o755))
		if file != "" {
			Check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
		}
	}
	return dir
}

// Read returns all that is in dir.
func Read(t testing.TB, dir string) Tree {
	t.Helper()
	tree := Tree{}
	Check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if delete(tree, filepath.Dir(name)+"/"); entry.IsDir() {
			tree[name+"/"] = ""
			return nil
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		tree[name] = string(content)
		return err
	}))
	return tree
}

// Holds fails the test unless dir holds exactly want, byte for byte.
func Holds(t testing.TB, dir string, want Tree) {
	t.Helper()
	got := Read(t, dir)
	if names, wanted := slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)); !slices.Equal(names, wanted) {
		t.Fatalf("%s holds %q; want %q", dir, names, wanted)
	}
	for name := range want {
		if got[name] != want[name] {
			t.Fatalf("%s has %d bytes, %.40q; want %d, %.40q", name, len(got[name]), got[name], len(want[name]), want[name])
		}
	}
}

// Says fails the test unless text has every part in it.
func Says(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q does not say %q", text, part)
		}
	}
}

// Sparse makes a file that takes no room but for a mark at each end.
func Sparse(t testing.TB, path string, size int64) {
	t.Helper()
	file, err := os.Create(path)
	Check(t, err)
	defer file.Close()
	_, err = file.WriteString("first")
	Check(t, err)
	_, err = file.WriteAt([]byte("last"), size-4)
	Check(t, err)
}
