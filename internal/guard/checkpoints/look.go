package checkpoints

import (
	"io"
	"slices"
	"strings"
	"time"

	"github.com/patchbay-host/patchbay/internal/guard/checkpoints/internal/tree"
	"github.com/patchbay-host/patchbay/internal/guard/checkpoints/internal/vault"
)

// look is one scan, and the one transaction that stores what it found. So a kill
// leaves either the old picture, against which the changes are found again, or the new one with them.
type look struct {
	// scope is looked at, beside those of the running calls.
	scope tree.Scope
	// ending is the call whose end has been reported.
	ending *vault.Record
	// givesWay ends the scan when other work is waiting.
	givesWay bool
	// then adds to the transaction. It may be nil.
	then func(*vault.Tx, tree.Result)
}

func (w *workspace) look(l look) error {
	if err := w.loadTree(); err != nil {
		return err
	}
	s, v := w.store, w.vault
	saver := v.NewSaver()
	defer func() {
		if hasGrown := saver.Close(); hasGrown {
			s.cleanIfOvergrown(v)
		}
	}()
	o := w.optionsFor(l)
	o.Save = func(file io.Reader) (string, error) {
		s.filesRead.Add(1)
		s.reached()
		return saver.Save(file)
	}
	found, err := w.tree.Scan(s.ctx, o)
	if err != nil {
		s.failing.Store(true)
		return w.checked(err)
	}
	if found.Full {
		w.fits, w.measured = false, time.Time{}
	}
	slices.SortFunc(found.Updates, func(a, b tree.Update) int { return strings.Compare(a.Path, b.Path) })
	return w.write(func(tx *vault.Tx) {
		saver.Flush(tx)
		tx.UpdateTree(w.id, found.Updates)
		w.attribute(tx, found.Updates, l.ending)
		if l.then != nil {
			l.then(tx, found)
		}
		w.closeForgotten(tx)
		s.reached()
	})
}

func (w *workspace) optionsFor(l look) tree.Options {
	o := w.store.scanOptions(l.scope)
	mayGiveWay := l.givesWay
	for _, r := range w.calls {
		if r.Phase == vault.Running || r == l.ending {
			o.Scopes = append(o.Scopes, r.Scope)
			o.KeepHeld = o.KeepHeld || r.Scope.Whole
		}
		// To such a call, the rest of a folder that was left half read would look like its own work.
		mayGiveWay = mayGiveWay && !r.Scope.Whole
	}
	if mayGiveWay {
		o.GiveWay = func() bool { return w.queued.Load() > 1 }
	}
	return o
}

// claim is how likely a call is to have made a change.
type claim int

const (
	noClaim claim = iota
	claimOfOvertaken
	claimOfOpaque
	claimOfEndingOpaque
	claimByName
	claimOfEndingByName
)

func claimOf(r *vault.Record, named *tree.Named, u tree.Update, ending *vault.Record) claim {
	isNamed, isOnTheWay := named.Find(u.Path)
	isNamed = isNamed || isOnTheWay && u.Before.Kind != u.After.Kind
	switch {
	case !isNamed && (!r.Scope.Whole || !u.Watched):
		return noClaim
	case r == ending && isNamed:
		return claimOfEndingByName
	case r == ending:
		return claimOfEndingOpaque
	case r.Phase == vault.Overtaken:
		return claimOfOvertaken
	case isNamed:
		return claimByName
	}
	return claimOfOpaque
}

// attribute gives each change to the open call with the best claim, and among equals to the newest.
func (w *workspace) attribute(tx *vault.Tx, updates []tree.Update, ending *vault.Record) {
	if len(updates) == 0 {
		return
	}
	named := make([]*tree.Named, len(w.calls))
	for i, r := range w.calls {
		named[i] = tree.NamedBy(r.Scope)
	}
	for _, u := range updates {
		if !u.Changed {
			continue
		}
		var author *vault.Record
		var best claim
		var sessions []string
		for i, r := range w.calls {
			c := claimOf(r, named[i], u, ending)
			if c != noClaim && c >= best {
				author, best = r, c
			}
			if c > claimOfOvertaken && !slices.Contains(sessions, r.Session) {
				sessions = append(sessions, r.Session)
			}
		}
		if author != nil {
			change := vault.Change{Path: u.Path, Before: u.Before, After: u.After.State, Shared: len(sessions) > 1}
			change.Overdue = author != ending && modifiedAt(u.Path).Sub(author.Began) > w.store.limits.Idle
			tx.AddChange(author.ID, change, best > claimOfOvertaken)
		}
	}
}

// closeForgotten closes the calls that are too old, or too many, for their end to be awaited.
func (w *workspace) closeForgotten(tx *vault.Tx) {
	limits := w.store.limits
	for i, r := range w.calls {
		isForgotten := len(w.calls)-i > limits.OpenCalls || w.used.Sub(r.Time) > limits.CallTime
		if isForgotten && r.Phase < vault.Presumed {
			tx.Advance(r, vault.Presumed)
		}
	}
}

func isRunning(r *vault.Record) bool { return r.Phase == vault.Running }

// settle learns what the running calls have changed so far.
func (w *workspace) settle() error {
	if !slices.ContainsFunc(w.calls, isRunning) {
		return nil
	}
	return w.look(look{})
}

func (w *workspace) end(r *vault.Record) error {
	return w.look(look{ending: r, then: func(tx *vault.Tx, _ tree.Result) { tx.Advance(r, vault.Ended) }})
}
