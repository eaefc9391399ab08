package install

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/pluginfiles"
	"github.com/patchbay-host/patchbay/internal/script/made"
	"github.com/patchbay-host/patchbay/internal/signing"
	"github.com/patchbay-host/patchbay/manifests"
)

// Under Config.Dir, unfinished work has this prefix, and an approved package is
// named ID@VERSION@RANDOM. Anything else there is the owner's, and left alone.
const (
	stagingPrefix = ".staging-"
	packageName   = "*@*@*"
)

// readPackage takes a snapshot of a folder, a ZIP, a .tgz or a script.
func (m *Manager) readPackage(ctx context.Context, path string) (*snapshot, error) {
	info, err := os.Stat(path)
	switch limit := int64(m.catalogue.Bounds().PackageBytes); {
	case err != nil:
		return nil, err
	case info.IsDir():
		return m.readSource(ctx, path)
	case !info.Mode().IsRegular():
		return nil, errors.New("this is neither a folder nor a file")
	case info.Size() > limit:
		return nil, fmt.Errorf("the file is larger than the limit of %d bytes", limit)
	case manifests.IsRulesFile(path):
		return nil, errors.New("a file of rules is no plugin by itself; name its plugin's folder, or save it as rules.toml in patchbay's home")
	case !made.Is(path):
		return unzip(m.catalogue, path)
	}
	folder, err := made.Open(ctx, path, m.catalogue, nil)
	if err != nil {
		return nil, err
	}
	return capture(m.catalogue, folder)
}

// readSource takes from an author's folder what patchbay pack would, and leaves
// its tools, tests and private files. A signed folder is a package that has been
// unpacked, and is taken whole, so that an added file is seen.
func (m *Manager) readSource(ctx context.Context, dir string) (*snapshot, error) {
	root, err := os.OpenRoot(dir) // links may not lead out of the folder
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if signing.IsSigned(root.FS()) {
		return capture(m.catalogue, root.FS())
	}
	needed, err := m.config.Loader.Needs(ctx, root.FS())
	if err != nil {
		return nil, err
	}
	names, err := pluginfiles.WithPapers(root.FS(), needed)
	if err != nil {
		return nil, err
	}
	return captureNamed(m.catalogue, root.FS(), names)
}

// readFolder takes the whole of a package that has been installed.
func (m *Manager) readFolder(dir string) (*snapshot, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return capture(m.catalogue, root.FS())
}

// approvedFiles reads a version's files, unless they are not what was approved.
func (m *Manager) approvedFiles(v *version) (*snapshot, error) {
	dir := filepath.Join(m.config.Dir, v.Folder)
	files, err := m.readFolder(dir)
	if err != nil {
		return nil, abi.Errorf(abi.OperationUnavailable, "its approved files in %s cannot be read (%v); install it again", dir, err)
	}
	if files.digest() != v.Digest {
		return nil, abi.Errorf(abi.PermissionDenied, "its files in %s have changed since they were approved; install it again", dir)
	}
	return files, nil
}

// stage makes a folder that the next start removes, if nothing has by then.
func (m *Manager) stage() (string, error) {
	if m.config.Dir == "" { // a throwaway host can still fetch
		return os.MkdirTemp("", "patchbay")
	}
	if err := os.MkdirAll(m.config.Dir, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(m.config.Dir, stagingPrefix)
}

// keep writes files to a new folder, which is whole and on the disk by the time
// that it has its name.
func (m *Manager) keep(files *snapshot, manifest *manifests.Manifest) (folder string, err error) {
	staging, err := m.stage()
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(staging)
	for _, name := range files.names() {
		path := filepath.Join(staging, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return "", err
		}
		if err := os.WriteFile(path, files.MapFS[name].Data, 0o600); err != nil {
			return "", err
		}
		reached("writing")
	}
	err = filepath.WalkDir(staging, func(path string, _ fs.DirEntry, err error) error { return errors.Join(err, flush(path)) })
	if err != nil {
		return "", err
	}
	reached("staged")
	folder = manifest.ID + "@" + manifest.Version + "@" + strings.ToLower(rand.Text()[:8])
	if err := os.Rename(staging, filepath.Join(m.config.Dir, folder)); err != nil {
		return "", err
	}
	reached("named")
	return folder, flush(m.config.Dir)
}

func flush(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return file.Sync()
}

// discard removes a folder unless a record names it. The rename comes first, so
// that a crash leaves no half of a package.
func (m *Manager) discard(folder string) {
	if m.current().usesFolder(folder) {
		return
	}
	doomed := filepath.Join(m.config.Dir, stagingPrefix+folder)
	if err := errors.Join(os.Rename(filepath.Join(m.config.Dir, folder), doomed), os.RemoveAll(doomed)); err != nil {
		m.registry.Log.Warn("an unused package could not be removed", "error", err)
	}
}

// trash moves a folder to the trash unless one of rs names it, and returns
// where it went. If it cannot, the next start tries again.
func (m *Manager) trash(rs records, folder string) string {
	if rs.usesFolder(folder) {
		return ""
	}
	to := filepath.Join(m.config.Trash, folder)
	if err := errors.Join(os.MkdirAll(m.config.Trash, 0o700), os.Rename(filepath.Join(m.config.Dir, folder), to)); err != nil {
		m.registry.Log.Warn("a package could not be moved to the trash", "error", err)
		return ""
	}
	reached("trashed")
	return to
}

// sweep finishes what a crash interrupted.
func (m *Manager) sweep(stored records) {
	entries, _ := os.ReadDir(m.config.Dir) // there is none before the first install
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), stagingPrefix) {
			_ = os.RemoveAll(filepath.Join(m.config.Dir, entry.Name())) // or else the next start does
		} else if ours, _ := filepath.Match(packageName, entry.Name()); ours {
			m.trash(stored, entry.Name())
		}
	}
}
