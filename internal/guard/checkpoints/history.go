package checkpoints

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/patchbay-host/patchbay/internal/guard/checkpoints/internal/tree"
	"github.com/patchbay-host/patchbay/internal/guard/checkpoints/internal/vault"
)

// Checkpoint is a call or an undo that changed something, or a call that was missed.
type Checkpoint struct {
	// ID rises with time, over all workspaces.
	ID int64
	// Session and Key are the call's. An undo has neither.
	Session, Key string
	// Turn counts the session's prompts.
	Turn    int
	Summary string
	Time    time.Time
	Changed []string
	// Lacks is what it does not hold, and MoreLacks how many are not named.
	Lacks     []Lack
	MoreLacks int

	IsUndo bool
	// Undone means that all of its changes have been taken back.
	Undone bool
	// Missed means that the call went on without a whole checkpoint, and may have changed more.
	Missed bool
	// Unconfirmed means that no end of the call has been reported, so its changes may include later ones by the person.
	Unconfirmed bool
	// Shared means that a call of another session was running too, and may have made some of its changes.
	Shared bool
}

// ErrNotFound is for an ID that is not one of the workspace's.
var ErrNotFound = errors.New("this workspace has no such checkpoint")

// history is a workspace's records, oldest first.
type history struct {
	records []*vault.Record
	changes map[int64]vault.Change
	undone  map[int64]bool // by the ID of a change
	// halfway has, by path, the changes of undos that did not get to where they were going.
	halfway map[string][]vault.Change
}

func (w *workspace) history() (history, error) {
	h := history{changes: map[int64]vault.Change{}, undone: map[int64]bool{}, halfway: map[string][]vault.Change{}}
	if err := w.settle(); err != nil {
		return h, err
	}
	if len(w.missed) > 0 {
		if err := w.write(func(*vault.Tx) {}); err != nil { // the disk is still full, and the list is wanted all the more
			if err := w.open(); err != nil {
				return h, err
			}
		}
	}
	if err := w.checked(w.vault.Write(func(tx *vault.Tx) { h.records = tx.History(w.id) })); err != nil {
		return h, err
	}
	for _, r := range h.records {
		for _, c := range r.Changes {
			h.changes[c.ID] = c
		}
	}
	for _, r := range slices.Backward(h.records) { // since an undo that has been undone takes nothing back
		if r.IsUndo() {
			h.noteUndo(r)
		}
	}
	return h, nil
}

func (h history) noteUndo(undo *vault.Record) {
	for _, c := range undo.Changes {
		reverted := undo.Reverts[c.Path]
		if h.undone[c.ID] || len(reverted) == 0 {
			continue
		}
		if first, found := h.changes[reverted[0]]; found && !c.After.Same(first.Before) {
			h.halfway[c.Path] = append(h.halfway[c.Path], c)
			continue
		}
		for _, id := range reverted {
			h.undone[id] = true
		}
	}
}

func (h history) find(id int64) (int, error) {
	at := slices.IndexFunc(h.records, func(r *vault.Record) bool { return r.ID == id })
	if at < 0 {
		return 0, fmt.Errorf("%w: %d", ErrNotFound, id)
	}
	return at, nil
}

func (h history) isInForce(c vault.Change) bool { return !h.undone[c.ID] }

// netChanges has one change for each path that a record left other than it found it, by path.
func netChanges(r *vault.Record) []vault.Change {
	byPath := map[string]vault.Change{}
	for _, c := range r.Changes {
		if earlier, found := byPath[c.Path]; found {
			c.Before, c.Shared = earlier.Before, c.Shared || earlier.Shared
		}
		byPath[c.Path] = c
	}
	var changes []vault.Change
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		if c := byPath[path]; !c.Before.Same(c.After) {
			changes = append(changes, c)
		}
	}
	return changes
}

func (h history) describe(root string, r *vault.Record) Checkpoint {
	c := Checkpoint{
		ID: r.ID, Session: r.Session, Key: r.Key, Turn: r.Turn, Summary: r.Summary, Time: r.Time, MoreLacks: r.MoreLacks,
		IsUndo: r.IsUndo(), Missed: r.Missed, Unconfirmed: r.Phase != vault.Ended,
		Undone: len(r.Changes) > 0 && !slices.ContainsFunc(r.Changes, h.isInForce),
	}
	for _, lack := range r.Lacks {
		c.Lacks = append(c.Lacks, Lack{Path: shown(root, lack.Path), Cause: lack.Cause})
	}
	for _, change := range netChanges(r) {
		c.Changed = append(c.Changed, shown(root, change.Path))
		c.Shared = c.Shared || change.Shared
	}
	return c
}

// List returns a workspace's checkpoints, newest first.
func (s *Store) List(ctx context.Context, root string) ([]Checkpoint, error) {
	return ask(ctx, s, root, func(w *workspace) (list []Checkpoint, err error) {
		h, err := w.history()
		if err != nil {
			return nil, err
		}
		for _, r := range slices.Backward(h.records) {
			if c := h.describe(w.root, r); len(c.Changed) > 0 || c.Missed {
				list = append(list, c)
			}
		}
		return list, nil
	})
}

// Knows reports whether a session has worked in a workspace lately.
func (s *Store) Knows(ctx context.Context, root string) bool {
	known, _ := ask(ctx, s, root, func(w *workspace) (bool, error) { return w.id != 0, nil }) // what follows reports a failure
	return known
}

// State is what is at a path: its Kind, Mode and Size, and its Lack if it is not held. The Content of a link is its target.
type State = tree.State

// The kinds of a State.
const (
	Absent = tree.Absent
	File   = tree.File
	Folder = tree.Folder
	Link   = tree.Link
	Other  = tree.Other
)
