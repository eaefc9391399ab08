package checkpoints

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/patchbay-host/patchbay/internal/base/subpath"
)

// resolve follows the links in as much of a path as exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}

// locate returns where a path really is. A link at its end is not followed.
func locate(root, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(root, path)
	}
	path = filepath.Clean(path)
	return filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))
}

func locateAll(root string, paths []string) (located []string) {
	for _, path := range paths {
		located = append(located, locate(root, path))
	}
	return located
}

// shown is a path as this package returns it.
func shown(root, path string) string {
	switch {
	case path == root:
		return "."
	case subpath.Within(path, root):
		return strings.TrimPrefix(path[len(root):], "/")
	}
	return path
}

// modifiedAt is the zero time if nothing is there.
func modifiedAt(path string) time.Time {
	info, err := os.Lstat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
