package checkpoints

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/patchbay-host/patchbay/internal/base/subpath"
	"github.com/patchbay-host/patchbay/internal/guard/checkpoints/internal/vault"
)

// restorer is all that ever writes in a workspace.
type restorer struct {
	root      string
	temporary string // the name under which a file is written, beside its place
	vault     *vault.Vault
	reached   func()
}

// temporaryOf follows from the record, so that the next run can find what a kill left.
func temporaryOf(undo *vault.Record) string {
	return fmt.Sprintf(".patchbay-undo-%d-%x", undo.ID, undo.Time.UnixNano())
}

func removeTemporaries(root string, undo *vault.Record) {
	seen := map[string]bool{}
	for _, path := range undo.Scope.Points {
		if dir := filepath.Dir(path); !seen[dir] {
			seen[dir] = true
			_ = inFolder(root, dir, func(folder *os.Root) error { return folder.Remove(temporaryOf(undo)) }) // most have none
		}
	}
}

var errThroughLink = errors.New("a link now lies on the way to it")

// inFolder opens dir, unless a link leads to it. If one is put there meanwhile, it still cannot lead out of the workspace.
func inFolder(root, dir string, do func(*os.Root) error) error {
	if resolve(dir) != dir {
		return errThroughLink
	}
	if !subpath.Within(dir, root) {
		root = dir
	}
	top, err := os.OpenRoot(root)
	if err != nil {
		return err
	}
	defer top.Close()
	folder, err := top.OpenRoot(shown(root, dir))
	if err != nil {
		return err
	}
	defer folder.Close()
	return do(folder)
}

// apply takes steps that are sorted by path, and returns the error of each.
func (r restorer) apply(steps []Step) []error {
	failures := make([]error, len(steps))
	take := func(i int, do func(folder *os.Root, name string, step Step) error) {
		if step := steps[i]; failures[i] == nil {
			r.reached()
			failures[i] = inFolder(r.root, filepath.Dir(step.path), func(folder *os.Root) error { return do(folder, filepath.Base(step.path), step) })
		}
	}
	for i, step := range steps {
		if step.From.Kind == Folder && step.From.Mode&0o700 != 0o700 {
			take(i, unlock)
		}
	}
	for i, step := range slices.Backward(steps) {
		// A file or a link is replaced by a rename, but a folder neither replaces nor is replaced.
		if step.From.Kind != Absent && (step.To.Kind == Absent || (step.From.Kind == Folder) != (step.To.Kind == Folder)) {
			take(i, remove)
		}
	}
	for i, step := range steps {
		if step.To.Kind != Absent && failures[i] == nil {
			failures[i] = r.makeFolder(filepath.Dir(step.path))
			take(i, r.put)
		}
	}
	for i, step := range slices.Backward(steps) { // last, since it may forbid writing
		if step.To.Kind == Folder {
			take(i, setMode)
		}
	}
	return failures
}

func unlock(folder *os.Root, name string, step Step) error {
	return folder.Chmod(name, fileMode(step.From.Mode|0o700))
}

func remove(folder *os.Root, name string, _ Step) error { return folder.Remove(name) }

func setMode(folder *os.Root, name string, step Step) error {
	return folder.Chmod(name, fileMode(step.To.Mode))
}

// makeFolder makes one that is missing and that no step brings back.
func (r restorer) makeFolder(dir string) error {
	if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := r.makeFolder(filepath.Dir(dir)); err != nil {
		return err
	}
	return inFolder(r.root, filepath.Dir(dir), func(folder *os.Root) error { return folder.Mkdir(filepath.Base(dir), 0o755) })
}

func (r restorer) put(folder *os.Root, name string, step Step) (err error) {
	switch {
	case step.To.Kind == Folder && step.From.Kind == Folder:
		return nil
	case step.To.Kind == Folder:
		return folder.Mkdir(name, 0o700)
	case step.To.Lack != "": // only its mode has changed
		return setMode(folder, name, step)
	case step.To.Kind == Link:
		err = folder.Symlink(step.To.Content, r.temporary)
	default:
		err = r.writeTemporary(folder, step.To)
	}
	r.reached()
	if err == nil {
		err = folder.Rename(r.temporary, name)
	}
	if err != nil {
		_ = folder.Remove(r.temporary) // it may not have been made
	}
	return err
}

// writeTemporary does not wait for the disk: the vault has both the old bytes and the new.
func (r restorer) writeTemporary(folder *os.Root, state State) error {
	file, err := folder.OpenFile(r.temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return cmp.Or(r.vault.Copy(file, state.Content), file.Chmod(fileMode(state.Mode)), file.Close())
}

func fileMode(bits uint32) fs.FileMode {
	mode := fs.FileMode(bits).Perm()
	for bit, flag := range map[uint32]fs.FileMode{unix.S_ISUID: fs.ModeSetuid, unix.S_ISGID: fs.ModeSetgid, unix.S_ISVTX: fs.ModeSticky} {
		if bits&bit != 0 {
			mode |= flag
		}
	}
	return mode
}
