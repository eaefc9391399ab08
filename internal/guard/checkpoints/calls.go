package checkpoints

import (
	"context"
	"slices"

	"github.com/patchbay-host/patchbay/internal/guard/checkpoints/internal/tree"
	"github.com/patchbay-host/patchbay/internal/guard/checkpoints/internal/vault"
)

// Call is one that may change something.
type Call struct {
	// Session and Key are how After knows it again.
	Session, Key string
	// Summary is stored as it is, so it must have no secret in it.
	Summary string
	// Opaque means that it may change anything in the workspace.
	Opaque bool
	// Paths are what it is known to write or delete, with all that is in them. They need
	// not exist, and may be ignored or outside the workspace. A link at the end of one is not followed.
	Paths []string
	// Points are like Paths, but without what is in them.
	Points []string
}

func (c Call) scopeIn(root string) tree.Scope {
	return tree.Scope{Whole: c.Opaque, Paths: locateAll(root, c.Paths), Points: locateAll(root, c.Points)}
}

// Start begins to read a workspace in the background, so that its first opaque call
// need not wait for that. It gives way to any other work there.
func (s *Store) Start(root string) {
	s.enqueue(root, func(w *workspace) error {
		if w.starting.CompareAndSwap(false, true) { // two would give way to each other for ever
			s.enqueue(root, (*workspace).readAhead)
		}
		return nil
	})
}

func (w *workspace) readAhead() error {
	gaveWay, err := w.readUntilWanted()
	if gaveWay && err == nil {
		w.store.enqueue(w.root, (*workspace).readAhead)
		return nil
	}
	w.starting.Store(false)
	if err != nil && w.store.ctx.Err() == nil {
		w.store.options.Log.Warn("a workspace's first checkpoint failed", "workspace", w.root, "error", err)
	}
	return err
}

func (w *workspace) readUntilWanted() (gaveWay bool, err error) {
	if err := w.open(); err != nil {
		return false, err
	}
	if cause, err := w.whyNotWhole(); cause != "" || err != nil {
		return false, err
	}
	err = w.look(look{scope: tree.Scope{Whole: true}, givesWay: true, then: func(_ *vault.Tx, found tree.Result) { gaveWay = found.GaveWay }})
	return gaveWay, err
}

// Before takes the checkpoint of a call that is about to run. If ctx ends first, or the
// store cannot be written, it returns an error and a Coverage that holds nothing.
// The call may go on, and is listed as Missed.
func (s *Store) Before(ctx context.Context, root string, call Call) (Coverage, error) {
	asked := s.options.Clock.Now()
	return await(ctx, s, root, func(w *workspace) (Coverage, error) {
		r := &vault.Record{Time: asked, Call: vault.Call{Session: call.Session, Key: call.Key, Summary: call.Summary}}
		r.Scope = call.scopeIn(w.root)
		coverage, err := w.begin(ctx, r)
		if err != nil {
			s.failing.Store(true)
			r.Phase, r.Missed, r.Lacks = vault.Presumed, true, []Lack{{Path: w.root, Cause: NotStored}}
			w.missed = append(w.missed[max(0, len(w.missed)+1-s.limits.OpenCalls):], r)
			return Coverage{}, err
		}
		return coverage, ctx.Err()
	})
}

// begin opens a record. A late one is opened all the same: what is seen to change from now on is still its call's.
func (w *workspace) begin(ctx context.Context, r *vault.Record) (Coverage, error) {
	if err := w.open(); err != nil {
		return Coverage{}, err
	}
	r.Began = w.store.fileTime()
	var lacks []Lack
	if r.Scope.Whole {
		cause, err := w.whyNotWhole()
		if err != nil {
			return Coverage{}, err
		}
		if cause != "" {
			r.Scope.Whole, r.Missed = false, true
			lacks = []Lack{{Path: w.root, Cause: cause}}
		}
	}
	var coverage Coverage
	err := w.look(look{scope: r.Scope, then: func(tx *vault.Tx, found tree.Result) {
		held := newCoverage(w.root, r.Scope, found.Lacks)
		if ctx.Err() == nil {
			coverage = held
		} else {
			r.Missed, lacks = true, append(lacks, Lack{Path: w.root, Cause: Late})
		}
		lacks = append(lacks, held.worthNaming()...)
		r.Lacks = lacks[:min(len(lacks), w.store.limits.Lacks)]
		r.MoreLacks = len(lacks) - len(r.Lacks)
		for _, earlier := range w.calls {
			// An undo is the person's, who has taken over from whatever call was open.
			if isRunning(earlier) && (earlier.Session == r.Session || r.IsUndo()) {
				tx.Advance(earlier, vault.Overtaken)
			}
		}
		if !r.IsUndo() {
			r.Turn = tx.Turn(w.id, r.Session, w.used)
		}
		tx.Add(w.id, r)
		w.calls = append(w.calls, r)
	}})
	return coverage, err
}

// After learns what a call has changed, now that it has ended. For a call that is not open it does nothing.
func (s *Store) After(ctx context.Context, root, session, key string) error {
	_, err := ask(ctx, s, root, func(w *workspace) (struct{}, error) {
		for _, r := range slices.Backward(w.calls) {
			if r.Session == session && r.Key == key {
				return struct{}{}, w.end(r)
			}
		}
		return struct{}{}, nil
	})
	return err
}

// EndTurn closes the calls of a session whose end was never reported, so that what
// the person does next is not taken for theirs. It is for when a turn or a session ends.
func (s *Store) EndTurn(ctx context.Context, root, session string) error {
	_, err := ask(ctx, s, root, func(w *workspace) (struct{}, error) { return struct{}{}, w.endTurn(session) })
	return err
}

func (w *workspace) endTurn(session string) error {
	isOfSession := func(r *vault.Record) bool { return r.Session == session }
	if !slices.ContainsFunc(w.calls, isOfSession) {
		return nil
	}
	return w.look(look{then: func(tx *vault.Tx, _ tree.Result) {
		for _, r := range w.calls {
			if isOfSession(r) {
				tx.Advance(r, vault.Presumed)
			}
		}
	}})
}

// Prompt ends a session's turn and begins its next. It returns the paths that undos have
// changed since its last prompt. If ctx ends before its turn comes, they wait for the next.
func (s *Store) Prompt(ctx context.Context, root, session string) (undone []string, err error) {
	return ask(ctx, s, root, func(w *workspace) (paths []string, err error) {
		if err := w.endTurn(session); err != nil {
			return nil, err
		}
		err = w.write(func(tx *vault.Tx) {
			tx.NextTurn(w.id, session, w.used)
			if ctx.Err() == nil {
				paths = tx.TakeUndone(w.id, session)
			}
		})
		for i, path := range paths {
			paths[i] = shown(w.root, path)
		}
		return paths, err
	})
}
