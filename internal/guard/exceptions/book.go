package exceptions

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/claim"
	"github.com/patchbay-host/patchbay/internal/base/clock"
	"github.com/patchbay-host/patchbay/internal/base/store"
	"github.com/patchbay-host/patchbay/registry"
)

// changed is the topic of any change to the book.
const changed = "exceptionsChanged"

// Book holds the exceptions and pauses. Hooks read it without a lock or the disk.
type Book struct {
	registry  *registry.Registry
	store     *store.Store
	installed func() []Plugin
	// changing is held from reading the list until its successor is stored.
	changing claim.Claim
	// all is oldest first. It is replaced under mu, and never changed.
	all atomic.Pointer[[]Exception]

	mu     sync.Mutex
	expiry clock.Timer
	closed bool
}

// Open reads what an earlier host has stored.
func Open(ctx context.Context, r *registry.Registry, db *store.Store, installed func() []Plugin) (*Book, error) {
	documents, err := store.List(ctx, db, store.Column[[]byte], "SELECT entry FROM exceptions ORDER BY rowid")
	stored := make([]Exception, len(documents))
	for i, document := range documents {
		err = errors.Join(err, json.Unmarshal(document, &stored[i]))
	}
	if err != nil {
		return nil, err
	}
	if db.Behind() != nil { // so their use could not be stored
		stored = slices.DeleteFunc(stored, func(e Exception) bool { return e.Kind == Once })
	}
	b := &Book{registry: r, store: db, installed: installed}
	b.all.Store(&stored)
	b.replace(nil, nil)
	return b, nil
}

// Close ends the book's timer.
func (b *Book) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	if b.expiry != nil {
		b.expiry.Stop()
	}
}

func (b *Book) now() string { return clock.Stamp(b.registry.Clock.Now()) }

// List returns those that hold now. It does not rely on the timer, which stands still while a machine sleeps.
func (b *Book) List() []Exception {
	now := b.now()
	return slices.DeleteFunc(slices.Clone(*b.all.Load()), func(e Exception) bool { return e.hasExpired(now) })
}

// Add stores exceptions, each in the place of any that does the same. A length of 0 is for ever.
func (b *Book) Add(ctx context.Context, length time.Duration, added ...Exception) ([]Exception, error) {
	if err := b.changing.Take(ctx); err != nil {
		return nil, err
	}
	defer b.changing.Release()
	added, now := slices.Clone(added), b.registry.Clock.Now()
	for i := range added {
		added[i].ID, added[i].CreatedAt = strings.ToLower(rand.Text()[:8]), clock.Stamp(now)
		if length > 0 {
			added[i].ExpiresAt = clock.Stamp(now.Add(length))
		}
	}
	replaced := b.where(func(old Exception) bool {
		return slices.ContainsFunc(added, func(e Exception) bool { return e.replaces(old) })
	})
	if most := b.registry.Limits.Exceptions; len(b.List())-len(replaced)+len(added) > most {
		return nil, abi.Errorf(abi.InvalidInput, "a host keeps at most %d exceptions", most).Next("remove some with patchbay exceptions remove")
	}
	return added, b.commit(ctx, replaced, added)
}

// Remove ends those that are picked, and returns them.
func (b *Book) Remove(ctx context.Context, picks func(Exception) bool) ([]Exception, error) {
	if err := b.changing.Take(ctx); err != nil {
		return nil, err
	}
	defer b.changing.Release()
	removed := b.where(picks)
	return removed, b.commit(ctx, removed, nil)
}

// Erase is part of deleting a plugin. If that then fails, its exceptions are
// missing until the next start, which is the safe side.
func (b *Book) Erase(tx *store.Tx, plugin string) error {
	b.replace(b.where(func(e Exception) bool { return strings.EqualFold(e.Plugin.ID, plugin) }), nil)
	return tx.Exec("DELETE FROM exceptions WHERE plugin = ?", plugin)
}

func (b *Book) where(picks func(Exception) bool) []Exception {
	return slices.DeleteFunc(b.List(), func(e Exception) bool { return !picks(e) })
}

// commit works on a full disk too, where the owner may well need to allow a deletion.
// The caller holds b.changing.
func (b *Book) commit(ctx context.Context, removed, added []Exception) error {
	now := b.now()
	err := b.store.Later(ctx, func(tx *store.Tx) error {
		err := tx.Exec("DELETE FROM exceptions WHERE entry ->> 'expiresAt' <= ?", now)
		for _, e := range removed {
			err = errors.Join(err, tx.Exec("DELETE FROM exceptions WHERE id = ?", e.ID))
		}
		for _, e := range added {
			err = errors.Join(err, tx.Exec("INSERT OR REPLACE INTO exceptions VALUES (?, ?, ?)", e.ID, e.Plugin.ID, string(registry.MustEncode(e))))
		}
		return err
	})
	if err == nil {
		b.replace(removed, added)
		b.changing.AfterRelease(b.announce)
	}
	return err
}

func (b *Book) announce() { b.registry.Publish(registry.Event{Topic: changed}) }

// replace changes the list in memory, drops what has expired, and does that again at the next expiry.
func (b *Book) replace(removed, added []Exception) {
	b.mu.Lock()
	defer b.mu.Unlock()
	next := append(b.where(func(e Exception) bool { return !slices.Contains(removed, e) }), added...)
	b.all.Store(&next)
	if b.expiry != nil {
		b.expiry.Stop()
	}
	var first time.Time
	for _, e := range next {
		if at, err := time.Parse(time.RFC3339, e.ExpiresAt); err == nil && (first.IsZero() || at.Before(first)) {
			first = at
		}
	}
	if !first.IsZero() && !b.closed {
		b.expiry = b.registry.Clock.AfterFunc(first.Sub(b.registry.Clock.Now()), func() {
			b.replace(nil, nil)
			b.announce()
		})
	}
}
