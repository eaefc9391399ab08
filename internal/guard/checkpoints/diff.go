package checkpoints

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/patchbay-host/patchbay/internal/guard/checkpoints/internal/vault"
)

// FileDiff is what a checkpoint's call did to one path.
type FileDiff struct {
	Path          string
	Before, After State
	// Notes say what Unified cannot, such as "binary" or "mode 644 became 755".
	Notes []string
	// Unified is the file's own text, which may have secrets and control characters in it.
	Unified string
}

// Diff returns a checkpoint, and what it changed, by path.
func (s *Store) Diff(ctx context.Context, root string, id int64) (Checkpoint, []FileDiff, error) {
	type answer struct {
		checkpoint Checkpoint
		diffs      []FileDiff
	}
	found, err := ask(ctx, s, root, func(w *workspace) (answer, error) {
		h, err := w.history()
		if err != nil {
			return answer{}, err
		}
		at, err := h.find(id)
		if err != nil {
			return answer{}, err
		}
		diffs, err := w.diff(ctx, h.records[at])
		return answer{h.describe(w.root, h.records[at]), diffs}, err
	})
	return found.checkpoint, found.diffs, err
}

func (w *workspace) diff(ctx context.Context, r *vault.Record) (diffs []FileDiff, err error) {
	room := w.store.limits.DiffBytes
	for _, c := range netChanges(r) {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		d := FileDiff{Path: shown(w.root, c.Path), Before: c.Before, After: c.After, Notes: notesOn(c)}
		unified, whyNot := w.compare(d, room)
		room -= int64(len(unified))
		if room < 0 && unified != "" {
			unified, whyNot = "", pastTheDiff
		}
		if whyNot != "" {
			d.Notes = append(d.Notes, whyNot)
		}
		d.Unified = unified
		diffs = append(diffs, d)
	}
	return diffs, nil
}

const pastTheDiff = "not shown: the diff is too long"

func notesOn(c vault.Change) (notes []string) {
	switch before, after := c.Before, c.After; {
	case before.Kind == Absent:
		notes = append(notes, fmt.Sprintf("new %s", after.Kind))
	case after.Kind == Absent:
		notes = append(notes, fmt.Sprintf("deleted %s", before.Kind))
	case before.Kind != after.Kind:
		notes = append(notes, fmt.Sprintf("a %s became a %s", before.Kind, after.Kind))
	case before.Mode != after.Mode:
		notes = append(notes, fmt.Sprintf("mode %o became %o", before.Mode, after.Mode))
	}
	if c.Before.Kind == Link && c.Before.Lack == "" {
		notes = append(notes, fmt.Sprintf("it led to %q", c.Before.Content))
	}
	if c.After.Kind == Link && c.After.Lack == "" {
		notes = append(notes, fmt.Sprintf("it leads to %q", c.After.Content))
	}
	for _, cause := range []Cause{c.Before.Lack, c.After.Lack} {
		if cause != "" && cause != Unlisted {
			return append(notes, "not held: "+string(cause))
		}
	}
	return notes
}

func (w *workspace) compare(d FileDiff, room int64) (unified, whyNot string) {
	isUnheld := func(s State) bool { return s.Kind == File && s.Lack != "" }
	switch {
	case d.Before.Chunks() == d.After.Chunks() || isUnheld(d.Before) || isUnheld(d.After):
		return "", ""
	case max(d.Before.Size, d.After.Size) > w.store.limits.DiffFileBytes:
		return "", "too large to compare"
	case room <= 0:
		return "", pastTheDiff
	}
	var texts [2]string
	labels := [2]string{"/dev/null", "/dev/null"}
	for i, state := range []State{d.Before, d.After} {
		var text strings.Builder
		if err := w.vault.Copy(&text, state.Chunks()); err != nil {
			return "", err.Error()
		}
		texts[i] = text.String()
		if strings.Contains(texts[i], "\x00") || !utf8.ValidString(texts[i]) {
			return "", "binary"
		}
		if state.Kind == File {
			labels[i] = [2]string{"a/", "b/"}[i] + strings.TrimPrefix(d.Path, "/")
		}
	}
	return udiff.Unified(labels[0], labels[1], texts[0], texts[1]), ""
}
