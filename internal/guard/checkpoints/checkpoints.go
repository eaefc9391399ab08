// Package checkpoints lets what an assistant's calls did to a workspace be taken back.
//
// The store remembers what it last saw at each path, with its bytes. Before a call
// it brings that up to date, and afterwards it looks again. What differs is the
// call's, and a checkpoint is the list of those changes, each with its state before
// and after. What changes while no call is open belongs to nobody, and so outlives an undo.
//
// Paths that are given to this package are absolute, or start from the workspace.
// Those that it returns start from the workspace if they lie in it. They need not be UTF-8.
package checkpoints

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/patchbay-host/patchbay/internal/base/clock"
	"github.com/patchbay-host/patchbay/internal/guard/checkpoints/internal/vault"
)

// Limits must all be set.
type Limits struct {
	// Age and StoreBytes bound the store. The oldest goes first.
	Age        time.Duration
	StoreBytes int64
	// FileBytes bounds a file, and IgnoredFileBytes one that Git ignores and the call does not name.
	FileBytes, IgnoredFileBytes int64
	// In a workspace past WorkspaceFiles or WorkspaceBytes, only what calls name is held.
	// They bound that too. WorkspaceBytes should be well below StoreBytes.
	WorkspaceFiles, WorkspaceBytes int64
	// OpenCalls is how many calls of a workspace may await their end, and CallTime for how long.
	OpenCalls int
	CallTime  time.Duration
	// Idle is how long a workspace stays in memory unused, and the time between clean-ups.
	// What is written so long after a call began, whose end is not reported, is undone only by force.
	Idle time.Duration
	// Lacks is how many a checkpoint names. It counts the rest.
	Lacks int
	// DiffFileBytes bounds a file whose lines are compared, and DiffBytes the text of a whole diff.
	DiffFileBytes, DiffBytes int64
}

// Options must all be set.
type Options struct {
	// Dir is the store's own folder. It is made at first use.
	Dir string
	// Private is never held or written, but for a workspace in it. It is the patchbay home, and has Dir in it.
	Private string
	// UserHome, like each folder above it, is never held whole.
	UserHome string
	Limits   Limits
	Clock    clock.Clock
	Log      *slog.Logger
}

// ErrClosed is for a store that has been closed.
var ErrClosed = errors.New("the store of checkpoints is closed")

// Store has the checkpoints of all workspaces. It is safe for concurrent use, by one process.
//
// The work of a workspace is done in the order in which it was asked for. A method
// returns when its context ends, but what it has begun goes on.
type Store struct {
	options Options
	limits  Limits
	ctx     context.Context // ends at Close
	cancel  context.CancelFunc
	working sync.WaitGroup

	failing   atomic.Bool // the last checkpoint could not be written
	tooLarge  sync.Map    // the workspaces that were last found too large to hold whole
	cleaning  sync.Mutex
	overgrown atomic.Bool // a clean-up has been started for the store's size

	// fileTime is the clock that stamps files, which is never a virtual one.
	fileTime func() time.Time
	// reached is called between the writes of a checkpoint, an undo and a clean-up, where tests kill it.
	reached   func()
	filesRead atomic.Int64

	mu         sync.Mutex
	workspaces map[string]*workspace
	timer      clock.Timer

	opening sync.Mutex
	vault   *vault.Vault
}

// New returns a store. It opens nothing yet, so a damaged one stops nobody from starting.
func New(o Options) *Store {
	o.Dir, o.Private, o.UserHome = resolve(o.Dir), resolve(o.Private), resolve(o.UserHome)
	s := &Store{options: o, limits: o.Limits, workspaces: map[string]*workspace{}, fileTime: time.Now, reached: func() {}}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.cleanLater()
	return s
}

// Close stops what is under way. Calls that are open stay so, for the next store to settle.
func (s *Store) Close() error {
	s.mu.Lock()
	s.cancel()
	s.timer.Stop()
	s.mu.Unlock()
	s.working.Wait()
	s.opening.Lock()
	defer s.opening.Unlock()
	if s.vault == nil {
		return nil
	}
	return s.vault.Close()
}

// IsFailing reports whether the last checkpoint could not be stored.
func (s *Store) IsFailing() bool { return s.failing.Load() }

// BytesIn is the size on the disk of the store in dir, which need not be open, or there.
func BytesIn(dir string) (bytes int64) {
	entries, _ := os.ReadDir(dir) // there is none before the first checkpoint
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			bytes += info.Size()
		}
	}
	return bytes
}

// inBackground does nothing once the store is closed.
func (s *Store) inBackground(work func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() == nil {
		s.working.Go(work)
	}
}

func (s *Store) openVault() (*vault.Vault, error) {
	s.opening.Lock()
	defer s.opening.Unlock()
	if s.vault != nil {
		if !s.vault.IsGone() {
			return s.vault, nil
		}
		_ = s.vault.Close() // nothing more can be had of it
	}
	var err error
	s.vault, err = vault.Open(s.options.Dir)
	if vault.IsDamage(err) {
		s.setAside(err)
		s.vault, err = vault.Open(s.options.Dir)
	}
	return s.vault, err
}

// noteDamage has the next use start a new vault, if err means that v is damaged.
func (s *Store) noteDamage(v *vault.Vault, err error) {
	if !vault.IsDamage(err) {
		return
	}
	s.opening.Lock()
	defer s.opening.Unlock()
	if v != nil && s.vault == v {
		_ = v.Close() // nothing more can be had of it
		s.vault = nil
		s.setAside(err)
	}
}

func (s *Store) setAside(damage error) {
	s.options.Log.Error("the store of checkpoints is damaged, so a new one is begun", "error", errors.Join(damage, vault.SetAside(s.options.Dir)))
}
