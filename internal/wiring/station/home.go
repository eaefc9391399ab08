package station

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"

	"github.com/patchbay-host/patchbay/internal/base/disk"
	"github.com/patchbay-host/patchbay/internal/guard/required"
	"github.com/patchbay-host/patchbay/sdk/client"
)

const lockName = "patchbay.lock"

// ErrHomeInUse means that another host has the home open.
var ErrHomeInUse = errors.New("another patchbay is using this home")

// ErrHomeLost means that the home, or its database, is no longer the one that the host opened.
var ErrHomeLost = errors.New("was deleted or replaced while the host ran, so the host has stopped")

// homeParts is a station's hold on its home.
type homeParts struct {
	homeMu sync.Mutex
	// opened is what the home's folder and its database were when the host opened them, by path.
	opened map[string]fs.FileInfo
	// The folder's lock cannot be deleted from under a host, and needs no write.
	// The file's works on NFS too, and is the only one that an older patchbay takes.
	folderLock, fileLock *flock.Flock
	someRequired         bool
	ownerHasRules        bool
	masksOutput          bool
	backedUp             bool // whether the database has the backup that a migration needs
}

// Path returns a path inside the home, or "" if there is no home.
func (s *Station) Path(name string) string {
	if s.Config.Home == "" {
		return ""
	}
	return filepath.Join(s.Config.Home, name)
}

// openHome locks the home: a second host would take running jobs for crashed ones.
func (s *Station) openHome(context.Context) (err error) {
	if s.Config.Home == "" {
		return nil
	}
	s.Config.Home, err = filepath.Abs(s.Config.Home)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(s.Config.Home, 0o700); err != nil {
		return disk.Explain(err, s.Config.Home)
	}
	s.folderLock, s.fileLock = flock.New(s.Config.Home, flock.SetFlag(os.O_RDONLY)), flock.New(s.Path(lockName))
	s.closers = append(s.closers, s.folderLock.Unlock, s.fileLock.Unlock)
	folderErr := s.lock(s.folderLock)
	if errors.Is(folderErr, ErrHomeInUse) {
		return folderErr
	}
	if err := s.lock(s.fileLock); err != nil && (folderErr != nil || !disk.Refused(err)) {
		return err
	}
	s.opened = map[string]fs.FileInfo{}
	return s.noteOpened(s.Config.Home)
}

func (s *Station) lock(lock *flock.Flock) error {
	locked, err := lock.TryLock()
	if err == nil && !locked {
		return fmt.Errorf("%s: %w; stop it, or choose another home", s.Config.Home, ErrHomeInUse)
	}
	return err
}

func (s *Station) noteOpened(path string) (err error) {
	if s.Config.Home != "" {
		s.opened[path], err = os.Stat(path)
	}
	return err
}

// checkHome fails with [ErrHomeLost], or not at all.
func (s *Station) checkHome() error {
	for _, path := range []string{s.Config.Home, s.Path(databaseName)} {
		now, err := os.Stat(path)
		if errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(now, s.opened[path]) {
			return fmt.Errorf("%s %w; start it again with patchbay serve, after restoring a backup if need be", path, ErrHomeLost)
		}
	}
	return nil
}

// MendHome puts back the home's lock file, the mark of a required plugin and the
// script that masks. It touches nothing if it fails with [ErrHomeLost].
func (s *Station) MendHome() error {
	s.homeMu.Lock()
	defer s.homeMu.Unlock()
	if err := s.checkHome(); err != nil {
		return err
	}
	return errors.Join(s.mendLock(), required.Set(client.Socket(s.Config.Home), s.someRequired || s.ownerHasRules), s.keepMaskScript())
}

func (s *Station) mendLock() error {
	held, err := s.fileLock.Stat()
	named, _ := os.Stat(s.fileLock.Path()) // a missing file is not the same
	if err == nil && s.fileLock.Locked() && os.SameFile(held, named) {
		return nil
	}
	if err := s.fileLock.Unlock(); err != nil {
		return err
	}
	return s.lock(s.fileLock)
}

func (s *Station) markRequired(some bool) error {
	s.homeMu.Lock()
	defer s.homeMu.Unlock()
	s.someRequired = some
	return s.writeRequiredMark()
}

// markOwnerRules writes only a change, since the installer may have yet to say its part.
func (s *Station) markOwnerRules(some bool) error {
	s.homeMu.Lock()
	defer s.homeMu.Unlock()
	if some == s.ownerHasRules {
		return nil
	}
	s.ownerHasRules = some
	return s.writeRequiredMark()
}

// writeRequiredMark does nothing for a host without a home, which no hook can reach,
// nor in a home that has become another's. The caller holds s.homeMu.
func (s *Station) writeRequiredMark() error {
	if s.Config.Home == "" || s.checkHome() != nil {
		return nil //nolint:nilerr // the mender reports a lost home
	}
	return disk.Explain(required.Set(client.Socket(s.Config.Home), s.someRequired || s.ownerHasRules), s.Config.Home)
}
