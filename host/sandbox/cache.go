package sandbox

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// fileCache is a folder of metered modules, with wazero's compiled code in a
// folder beneath it; "" caches nothing. A hit spares the validation and the
// rewrite, which wazero's own cache cannot. It is only an optimisation, so its
// errors count as misses.
type fileCache string

func (c fileCache) path(module []byte, tableEntries int) string {
	return filepath.Join(string(c), fmt.Sprintf("%x-%d.metered", sha256.Sum256(module), tableEntries))
}

// get returns the module that put stored, if its checksum still holds: damage
// could otherwise remove a checkpoint.
func (c fileCache) get(path string) ([]byte, bool) {
	if c == "" {
		return nil, false
	}
	stored, err := os.ReadFile(path)
	if err != nil || len(stored) < sha256.Size {
		return nil, false
	}
	sum := sha256.Sum256(stored[sha256.Size:])
	return stored[sha256.Size:], bytes.Equal(sum[:], stored[:sha256.Size])
}

func (c fileCache) put(path string, metered []byte) {
	if c != "" {
		sum := sha256.Sum256(metered)
		_ = os.WriteFile(path, append(sum[:], metered...), 0o600)
	}
}

// trim deletes the oldest files until at most limit bytes remain.
func (c fileCache) trim(limit int) {
	if c == "" {
		return
	}
	type file struct {
		path string
		fs.FileInfo
	}
	var files []file
	_ = filepath.WalkDir(string(c), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				files = append(files, file{path, info})
			}
		}
		return nil
	})
	slices.SortFunc(files, func(a, b file) int { return b.ModTime().Compare(a.ModTime()) })
	for _, f := range files {
		if limit -= int(f.Size()); limit < 0 {
			_ = os.Remove(f.path)
		}
	}
}
