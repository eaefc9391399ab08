package checkpoints

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/patchbay-host/patchbay/internal/base/subpath"
	"github.com/patchbay-host/patchbay/internal/guard/checkpoints/internal/tree"
	"github.com/patchbay-host/patchbay/internal/guard/checkpoints/internal/vault"
)

// workspace is what the store has in memory of one. Only the work whose turn it is touches it.
type workspace struct {
	store    *Store
	root     string
	last     chan struct{} // closed when the last work in the queue is done; guarded by the store's mutex
	queued   atomic.Int32
	starting atomic.Bool

	// missed are the calls that could not be written down, until they can.
	missed []*vault.Record

	loaded
}

// loaded mirrors the vault. After a failure it is dropped, and read again.
type loaded struct {
	vault *vault.Vault
	id    int64
	calls []*vault.Record // the open ones, oldest first
	tree  *tree.Tree      // read at the first scan
	used  time.Time

	fits     bool      // whether it is small enough to be held whole
	measured time.Time // when fits was last found false
}

// open reads the calls that are open, and settles any undo that a kill cut short.
func (w *workspace) open() error {
	if w.store.ctx.Err() != nil {
		return ErrClosed
	}
	v, err := w.store.openVault()
	if err != nil || v == w.vault {
		return err
	}
	w.loaded = loaded{vault: v}
	err = w.checked(v.Write(func(tx *vault.Tx) {
		w.id = tx.FindWorkspace(w.root)
		w.calls = tx.Records(w.id, vault.Overtaken)
	}))
	if err != nil {
		return err
	}
	if at := slices.IndexFunc(w.calls, func(r *vault.Record) bool { return r.IsUndo() }); at >= 0 {
		undo := w.calls[at]
		removeTemporaries(w.root, undo)
		return w.end(undo)
	}
	return nil
}

// checked drops what is in memory if err is one, since the vault may now differ from it.
func (w *workspace) checked(err error) error {
	if err != nil {
		w.store.noteDamage(w.vault, err)
		w.loaded = loaded{}
	}
	return err
}

// write runs a transaction that counts as a use of the workspace.
func (w *workspace) write(do func(*vault.Tx)) error {
	w.store.reached()
	w.used = w.store.options.Clock.Now()
	err := w.vault.Write(func(tx *vault.Tx) {
		w.id = tx.UseWorkspace(w.root, w.used)
		for _, r := range w.missed {
			tx.Add(w.id, r)
		}
		do(tx)
	})
	w.store.failing.Store(err != nil)
	if err == nil {
		w.missed = nil
		w.calls = slices.DeleteFunc(w.calls, func(r *vault.Record) bool { return r.Phase >= vault.Presumed })
	}
	return w.checked(err)
}

func (w *workspace) loadTree() error {
	if w.tree != nil {
		return nil
	}
	w.tree = tree.New(w.root)
	if err := w.checked(w.vault.Write(func(tx *vault.Tx) { tx.LoadTree(w.id, w.tree) })); err != nil {
		return err
	}
	top := w.tree.State(w.root)
	w.fits = top.Kind == tree.Folder && top.Lack == ""
	return nil
}

// whyNotWhole measures the workspace before any of it is read, so that one too large costs no space.
func (w *workspace) whyNotWhole() (Cause, error) {
	s := w.store
	if subpath.Within(s.options.UserHome, w.root) {
		return Home, nil
	}
	if err := w.loadTree(); err != nil {
		return "", err
	}
	now := s.options.Clock.Now()
	if !w.fits && (w.measured.IsZero() || now.Sub(w.measured) >= s.limits.Idle) {
		found, err := tree.New(w.root).Scan(s.ctx, s.scanOptions(tree.Scope{Whole: true}))
		if err != nil {
			return "", err
		}
		w.fits, w.measured = !found.Full, now
	}
	if !w.fits {
		s.tooLarge.Store(w.root, true)
		return TooMuch, nil
	}
	s.tooLarge.Delete(w.root)
	return "", nil
}

func (s *Store) scanOptions(scopes ...tree.Scope) tree.Options {
	return tree.Options{
		Scopes: scopes, Private: s.options.Private, Store: s.options.Dir, Began: s.fileTime(),
		FileBytes: s.limits.FileBytes, IgnoredFileBytes: s.limits.IgnoredFileBytes,
		Files: s.limits.WorkspaceFiles, Bytes: s.limits.WorkspaceBytes,
	}
}
