package checkpoints

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/patchbay-host/patchbay/internal/base/subpath"
	"github.com/patchbay-host/patchbay/internal/guard/checkpoints/internal/vault"
)

// Request says what to take back. With neither Since nor Turn, it is the last call that changed something
// and has not been undone, with its sequels. So each undo goes further back, and only Since takes back an undo.
type Request struct {
	// Since is the ID of a checkpoint, which is taken back with all that followed it.
	Since int64
	// Turn is for all of the turn that the last call was in.
	Turn bool
	// Session, if it is set, is the only one whose calls count.
	Session string
	// Paths, if there are any, are the only files and folders that count.
	Paths []string
	// Force also overwrites what may be somebody else's, but never bytes that the undo's own checkpoint cannot hold.
	Force bool
}

// ErrNothingToUndo is for a request that no change answers to.
var ErrNothingToUndo = errors.New("there is nothing to undo")

// Plan works out an undo. It changes nothing in the workspace.
func (s *Store) Plan(ctx context.Context, root string, request Request) (Plan, error) {
	return ask(ctx, s, root, func(w *workspace) (Plan, error) {
		h, err := w.history()
		if err != nil {
			return Plan{}, err
		}
		request.Paths = locateAll(w.root, request.Paths)
		if request.Since != 0 {
			return w.planSince(h, request)
		}
		return w.planLast(ctx, h, request)
	})
}

func (r Request) wantsSession(record *vault.Record) bool {
	return r.Session == "" || r.Session == record.Session || record.IsUndo()
}

func (r Request) wantsPath(c vault.Change) bool {
	return len(r.Paths) == 0 || slices.ContainsFunc(r.Paths, func(path string) bool { return subpath.Within(c.Path, path) })
}

func (w *workspace) planSince(h history, request Request) (Plan, error) {
	at, err := h.find(request.Since)
	if err != nil {
		return Plan{}, err
	}
	records := slices.DeleteFunc(slices.Clone(h.records[at:]), func(r *vault.Record) bool { return !request.wantsSession(r) })
	return w.plan(h, records, request.wantsPath, request.Force)
}

func (w *workspace) planLast(ctx context.Context, h history, request Request) (Plan, error) {
	counts := func(c vault.Change) bool { return h.isInForce(c) && request.wantsPath(c) }
	calls := slices.DeleteFunc(slices.Clone(h.records), func(r *vault.Record) bool { return r.IsUndo() || !request.wantsSession(r) })
	inForce := slices.DeleteFunc(slices.Clone(calls), func(r *vault.Record) bool { return !slices.ContainsFunc(r.Changes, counts) })
	// A long call may have made its last change after a later one has ended.
	candidates := slices.SortedFunc(slices.Values(inForce), func(a, b *vault.Record) int { return cmp.Compare(lastChange(b), lastChange(a)) })

	for _, last := range candidates {
		records := withSequels(sameTurn(inForce, last), last)
		if request.Turn {
			records = sameTurn(calls, last)
		}
		plan, err := w.plan(h, records, counts, request.Force)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return Plan{}, err
		}
		// What an earlier undo of these calls had to leave was named then, and must not bar the way back.
		wasUndoneInPart := slices.ContainsFunc(records, func(r *vault.Record) bool {
			return slices.ContainsFunc(r.Changes, func(c vault.Change) bool { return !h.isInForce(c) && request.wantsPath(c) })
		})
		if len(plan.Steps) > 0 || len(plan.Left) > 0 && !wasUndoneInPart {
			plan.Lacks = append(plan.Lacks, missedAfter(w.root, calls, records)...)
			return plan, nil
		}
	}
	if lacks := missedAfter(w.root, calls, nil); len(lacks) > 0 {
		return Plan{Lacks: lacks, root: w.root}, nil
	}
	return Plan{}, ErrNothingToUndo
}

func sameTurn(records []*vault.Record, as *vault.Record) []*vault.Record {
	return slices.DeleteFunc(slices.Clone(records), func(r *vault.Record) bool { return r.Session != as.Session || r.Turn != as.Turn })
}

// withSequels returns the call of a turn that one is or follows, and all of that call's sequels.
func withSequels(turn []*vault.Record, one *vault.Record) []*vault.Record {
	first := slices.Index(turn, one)
	end := first + 1
	for first > 0 && turn[first].IsSequel {
		first--
	}
	for end < len(turn) && turn[end].IsSequel {
		end++
	}
	return turn[first:end]
}

func lastChange(r *vault.Record) int64 { return r.Changes[len(r.Changes)-1].ID }

// missedAfter warns that the call which the person has in mind may be a later one, of which nothing is held.
func missedAfter(root string, calls, chosen []*vault.Record) []Lack {
	for _, r := range slices.Backward(calls) {
		if slices.Contains(chosen, r) {
			break
		}
		if r.Missed {
			return []Lack{{Path: shown(root, root), Cause: Cause("a later call was missed: " + r.Summary)}}
		}
	}
	return nil
}
