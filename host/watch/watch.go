// Package watch tells when the files of a folder have changed and come to rest.
package watch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
	"github.com/patchbay-host/patchbay/internal/base/cargo"
)

// rest is the quiet that ends a save. Editors write in several steps.
const rest = 100 * time.Millisecond

// Folder calls onChange after each burst of changes to dir or beneath it, also
// when dir itself is replaced. It returns as soon as it is watching, so a
// caller that reads the folder afterwards misses nothing, and it watches until
// ctx ends. Calls of onChange never overlap.
//
// Hidden files, editors' backups, the inside of node_modules and a Rust scaffold's
// target do not count.
func Folder(ctx context.Context, dir string, onChange func()) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	if _, err := os.Stat(dir); err != nil {
		return err
	}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("watch %s: %w", dir, err)
	}
	f := &folder{dir: dir, watcher: watcher}
	if err := f.rewatch(); err != nil {
		watcher.Close()
		return fmt.Errorf("watch %s: %w", dir, err)
	}
	go f.run(ctx, onChange)
	return nil
}

type folder struct {
	dir     string
	target  string // dir with its links resolved
	watcher *fsnotify.Watcher
}

func (f *folder) run(ctx context.Context, onChange func()) {
	defer f.watcher.Close()
	var rested <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case event := <-f.watcher.Events:
			if f.concerns(event) {
				rested = time.After(rest)
			}
		case <-f.watcher.Errors: //nolint:errcheck // events were lost, so anything may have changed
			rested = time.After(rest)
		case <-rested:
			// What cannot be watched now is gone, and its parent tells of its return.
			_ = f.rewatch()
			if ctx.Err() == nil {
				onChange()
			}
		}
	}
}

func (f *folder) concerns(event fsnotify.Event) bool {
	if event.Op == fsnotify.Chmod {
		return false
	}
	return event.Name == f.dir || event.Name == f.target ||
		strings.HasPrefix(event.Name, f.target+string(filepath.Separator)) && !ignored(filepath.Base(event.Name)) && !f.isBuildOutput(event.Name)
}

func (f *folder) isBuildOutput(path string) bool {
	return filepath.Dir(path) == f.target && cargo.IsOutput(os.DirFS(f.target), filepath.Base(path))
}

func ignored(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "#") || strings.HasSuffix(name, "~")
}

// rewatch starts afresh, because a watch follows a folder that is moved away
// and not the one that takes its name.
func (f *folder) rewatch() error {
	for _, path := range f.watcher.WatchList() {
		_ = f.watcher.Remove(path) // it fails if the folder's removal did that already
	}
	if target, err := filepath.EvalSymlinks(f.dir); err == nil {
		f.target = target
	}
	// Parents are watched only for a replacement, and need not be readable.
	_ = f.watcher.Add(filepath.Dir(f.dir))
	_ = f.watcher.Add(filepath.Dir(f.target))
	return filepath.WalkDir(f.target, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && path == f.target:
			return err
		case err != nil || !entry.IsDir():
			return nil //nolint:nilerr // what cannot be read cannot be part of the plugin
		case path != f.target && (ignored(entry.Name()) || entry.Name() == "node_modules" || f.isBuildOutput(path)):
			return fs.SkipDir
		}
		if err := f.watcher.Add(path); !errors.Is(err, fs.ErrPermission) && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return fs.SkipDir
	})
}
