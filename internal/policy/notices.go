package policy

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/patchbay-host/patchbay/internal/base/store"
)

// A notice is known by its channel and its subject.
const (
	onDesktop   = "desktop "
	inAssistant = "assistant "

	mistakeSubject = "mistake "
)

func trustSubject(digest, repository string) string { return "trust " + digest + " " + repository }

// notices remembers what the owner has been told, so that they are told once.
type notices struct {
	keeper *keeper
	most   int

	mu    sync.Mutex
	told  map[string]bool
	order []string // the oldest first
}

func openNotices(ctx context.Context, k *keeper, most int) (*notices, error) {
	order, err := store.List(ctx, k.store, store.Column[string], `SELECT subject FROM policy_notices ORDER BY rowid`)
	n := &notices{keeper: k, most: most, told: map[string]bool{}, order: order}
	for _, key := range order {
		n.told[key] = true
	}
	return n, err
}

// isNews holds once for each channel and subject.
func (n *notices) isNews(channel, subject string) bool {
	key := channel + subject
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.told[key] {
		return false
	}
	if len(n.order) >= n.most {
		delete(n.told, n.order[0])
		n.order = n.order[1:]
	}
	n.told[key], n.order = true, append(n.order, key)
	n.keeper.keep(key, func(tx *store.Tx) error {
		return errors.Join(tx.Exec(`INSERT OR REPLACE INTO policy_notices VALUES (?)`, key), keepLatest(tx, "policy_notices", n.most))
	})
	return true
}

// forget makes a subject news again.
func (n *notices) forget(subject string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, key := range []string{onDesktop + subject, inAssistant + subject} {
		if !n.told[key] {
			continue
		}
		delete(n.told, key)
		n.order = slices.DeleteFunc(n.order, func(other string) bool { return other == key })
		n.keeper.keep(key, func(tx *store.Tx) error { return tx.Exec(`DELETE FROM policy_notices WHERE subject = ?`, key) })
	}
}
