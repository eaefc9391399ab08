package remotefs_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/patchbay-host/patchbay/internal/base/remotefs"
)

func folder() fstest.MapFS {
	return fstest.MapFS{
		"a.js": {Data: []byte("a")}, "lib/b.js": {Data: []byte("b")}, "unread.js": {},
		"link.js": {Data: []byte("lib/b.js"), Mode: fs.ModeSymlink},
	}
}

func TestAFolderCanBeCopiedThroughIt(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, remotefs.Serve(folder(), 100)); err != nil {
		t.Fatal(err)
	}
	if content, err := os.ReadFile(filepath.Join(dir, "link.js")); string(content) != "b" {
		t.Errorf("got %q, %v", content, err)
	}
}

func TestWhatIsNotAFileIsNeverOpened(t *testing.T) {
	dir := t.TempDir()
	if err := syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	files := remotefs.Serve(os.DirFS(dir), 100)
	for name, missing := range map[string]bool{"pipe": false, "../outside": false, "absent": true} {
		if _, err := fs.ReadFile(files, name); err == nil || errors.Is(err, fs.ErrNotExist) != missing {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestARecordHoldsUntilWhatWasReadChanges(t *testing.T) {
	files, record := remotefs.Serve(folder(), 100).Recorded()
	_, _ = fs.ReadFile(files, "a.js")
	_, _ = fs.Stat(files, "a.ts")
	_, _ = fs.ReadDir(files, "lib")
	_, _ = fs.ReadLink(files, "link.js")
	for name, holds := range map[string]bool{"unread.js": true, "new.js": true, "a.js": false, "a.ts": false, "lib/c.js": false, "link.js": false} {
		changed := folder()
		changed[name] = &fstest.MapFile{Data: []byte("changed")}
		if record.Holds(t.Context(), remotefs.Serve(changed, 100)) != holds {
			t.Errorf("after writing %s, want %t", name, holds)
		}
	}
}

func TestAFileSavedWhileItIsReadLeavesNoRecord(t *testing.T) {
	saved := folder()
	files, record := remotefs.Serve(saved, 100).Recorded()
	_, _ = fs.ReadFile(files, "a.js")
	saved["a.js"].Data = []byte("changed")
	_, _ = fs.ReadFile(files, "a.js")
	if record.Holds(t.Context(), remotefs.Serve(folder(), 100)) || record.Holds(t.Context(), remotefs.Serve(saved, 100)) {
		t.Error("it holds")
	}
}
