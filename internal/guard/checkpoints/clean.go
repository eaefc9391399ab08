package checkpoints

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/patchbay-host/patchbay/internal/guard/checkpoints/internal/vault"
)

func (s *Store) cleanLater() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() == nil {
		s.timer = s.options.Clock.AfterFunc(s.limits.Idle, func() {
			s.cleanLater()
			s.inBackground(s.cleanOrLog)
		})
	}
}

func (s *Store) cleanIfOvergrown(v *vault.Vault) {
	if bytes, err := v.Bytes(); err == nil && bytes > s.limits.StoreBytes && s.overgrown.CompareAndSwap(false, true) {
		s.inBackground(func() {
			defer s.overgrown.Store(false)
			s.cleanOrLog()
		})
	}
}

func (s *Store) cleanOrLog() {
	if err := s.Clean(s.ctx); err != nil && s.ctx.Err() == nil {
		s.options.Log.Warn("old checkpoints could not be cleared away", "error", err)
	}
}

// Clean drops idle workspaces from memory, and from the store what is past its age
// or size, oldest first. The store does so by itself from time to time, and when it has grown too large.
func (s *Store) Clean(ctx context.Context) error {
	s.cleaning.Lock()
	defer s.cleaning.Unlock()
	if _, err := os.Stat(s.options.Dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if s.ctx.Err() != nil {
		return ErrClosed
	}
	v, err := s.openVault()
	if err != nil {
		return err
	}
	err = s.clean(ctx, v)
	s.noteDamage(v, err)
	return err
}

func (s *Store) clean(ctx context.Context, v *vault.Vault) error {
	s.mu.Lock()
	roots := slices.Collect(maps.Keys(s.workspaces))
	s.mu.Unlock()
	for _, root := range roots {
		_, _ = await(ctx, s, root, (*workspace).tidy) // on a full disk it fails, and the rest may make room
	}

	oldest := s.options.Clock.Now().Add(-s.limits.Age)
	var items []vault.Item
	if err := v.Write(func(tx *vault.Tx) { items = tx.Items() }); err != nil {
		return err
	}
	count := 0
	for count < len(items) && items[count].Time.Before(oldest) {
		count++
	}
	// How much an item frees shows only after a sweep, which reads every row.
	const sweeps = 20
	portion := len(items)/sweeps + 1
	for {
		if err := s.drop(ctx, v, items[:count]); err != nil {
			return err
		}
		items = items[count:]
		bytes, err := v.Bytes()
		if err != nil {
			return err
		}
		if bytes <= s.limits.StoreBytes || len(items) == 0 {
			return errors.Join(v.Write(func(tx *vault.Tx) { tx.DropUnused(oldest) }), v.Sync())
		}
		count = min(portion, len(items))
	}
}

// tidy forgets what was held only for calls that have ended, and leaves memory if the workspace is idle.
func (w *workspace) tidy() (_ struct{}, err error) {
	if w.tree != nil && len(w.calls) == 0 {
		forgotten := w.tree.Prune()
		err = w.checked(w.vault.Write(func(tx *vault.Tx) { tx.UpdateTree(w.id, forgotten) }))
	}
	if w.store.options.Clock.Now().Sub(w.used) >= w.store.limits.Idle {
		w.loaded = loaded{}
	}
	return struct{}{}, err
}

func (s *Store) drop(ctx context.Context, v *vault.Vault, items []vault.Item) error {
	err := v.Write(func(tx *vault.Tx) {
		for _, item := range items {
			tx.DropRecord(item.Record)
		}
	})
	if err != nil {
		return err
	}
	for _, item := range items {
		if item.Workspace == "" {
			continue
		}
		_, err := await(ctx, s, item.Workspace, func(w *workspace) (struct{}, error) {
			if w.used.After(item.Time) { // it is no longer among the oldest
				return struct{}{}, nil
			}
			w.loaded = loaded{}
			return struct{}{}, v.Write(func(tx *vault.Tx) { tx.DropTree(tx.FindWorkspace(item.Workspace)) })
		})
		if err != nil {
			return err
		}
	}
	s.reached()
	return errors.Join(ctx.Err(), v.Sweep())
}
