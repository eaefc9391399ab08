package watch

import (
	"path/filepath"
	"testing"

	"github.com/fsnotify/fsnotify"
)

// Watched lists the folders that a watch of dir would follow, from dir.
func Watched(t *testing.T, dir string) (names []string) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		t.Fatal(err)
	}
	defer watcher.Close()
	f := &folder{dir: dir, watcher: watcher}
	if err := f.rewatch(); err != nil {
		t.Fatal(err)
	}
	for _, path := range watcher.WatchList() {
		name, _ := filepath.Rel(f.target, path)
		names = append(names, name)
	}
	return names
}
