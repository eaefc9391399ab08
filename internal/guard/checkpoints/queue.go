package checkpoints

import (
	"context"
	"fmt"
	"path/filepath"
)

// enqueue runs work after all that was asked of a workspace before it. The channel gets its error.
func (s *Store) enqueue(root string, work func(*workspace) error) <-chan error {
	outcome := make(chan error, 1)
	if !filepath.IsAbs(root) {
		outcome <- fmt.Errorf("the workspace %q is not an absolute path", root)
		return outcome
	}
	root = resolve(root)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		outcome <- ErrClosed
		return outcome
	}
	w := s.workspaces[root]
	if w == nil {
		w = &workspace{store: s, root: root}
		s.workspaces[root] = w
	}
	previous, done := w.last, make(chan struct{})
	w.last = done
	w.queued.Add(1)
	s.working.Go(func() {
		defer close(done)
		if previous != nil {
			<-previous
		}
		err := work(w)
		s.leave(w)
		outcome <- err
	})
	return outcome
}

// leave forgets a workspace that has nothing in memory and nothing to do.
func (s *Store) leave(w *workspace) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if w.queued.Add(-1) == 0 && w.vault == nil && len(w.missed) == 0 {
		delete(s.workspaces, w.root)
	}
}

// await enqueues work, and waits for it until ctx ends.
func await[T any](ctx context.Context, s *Store, root string, work func(*workspace) (T, error)) (T, error) {
	var result, none T
	outcome := s.enqueue(root, func(w *workspace) (err error) {
		result, err = work(w)
		return err
	})
	select {
	case err := <-outcome:
		return result, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// ask is await for work that needs the workspace open.
func ask[T any](ctx context.Context, s *Store, root string, work func(*workspace) (T, error)) (T, error) {
	return await(ctx, s, root, func(w *workspace) (result T, err error) {
		if err := w.open(); err != nil {
			return result, err
		}
		return work(w)
	})
}
