package board

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/patchbay-host/patchbay/internal/base/claim"
	"github.com/patchbay-host/patchbay/internal/clock"
	"github.com/patchbay-host/patchbay/internal/store"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
)

// Roster is the boards that the owner has paired, and those that ask to be.
// It holds their tokens, and gives one out only to the board that earned it.
type Roster struct {
	hub       *Hub
	registry  *registry.Registry
	store     *store.Store
	approvals *approval.Queue
	bridgeID  string

	// claim is held for each change to the members, the applicants or the window's
	// state. Its holder reads them freely, and takes mu to write.
	claim   claim.Claim
	closing clock.Timer // nil while the window is closed; guarded by claim alone

	mu      sync.RWMutex
	members map[string]*member
	// byToken is keyed by hashes, so that the time of a lookup tells nothing.
	byToken    map[[sha256.Size]byte]*member
	window     Window
	applicants map[applicantKey]*applicant
	dongles    []*Dongle // guarded by mu alone
}

type member struct {
	id, name, token, pairedAt string
	catalog                   atomic.Pointer[string] // its last, or to ""
	// paired ends when the board is forgotten.
	paired context.Context
	forget context.CancelFunc
}

// OpenRoster reads the paired boards, and provides the owner's operations.
func OpenRoster(ctx context.Context, hub *Hub, db *store.Store, approvals *approval.Queue) (*Roster, error) {
	r := &Roster{
		hub: hub, registry: hub.registry, store: db, approvals: approvals, window: Window{LoopbackOnly: true},
		members: map[string]*member{}, byToken: map[[sha256.Size]byte]*member{}, applicants: map[applicantKey]*applicant{},
	}
	type row struct{ id, name, token, pairedAt, catalog string }
	var stored []row
	err := db.Do(ctx, func(tx *store.Tx) (err error) {
		if err := tx.Row("SELECT id FROM bridge").Scan(&r.bridgeID); err != nil {
			return err
		}
		stored, err = store.All(tx, func(m *row) []any { return []any{&m.id, &m.name, &m.token, &m.pairedAt, &m.catalog} },
			"SELECT id, name, token, paired_at, catalog FROM boards")
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, m := range stored {
		r.enrol(&member{id: m.id, name: m.name, token: m.token, pairedAt: m.pairedAt}, m.catalog)
	}
	hub.outbox.Flush()
	r.registry.Provide("boards.paired", registry.Typed(r.list))
	r.registry.Provide("boards.dongles", registry.Typed(r.listDongles))
	r.registry.Provide("boards.forget", registry.Typed(r.forget))
	r.registry.Provide("boards.openPairing", registry.Typed(r.openPairing))
	r.registry.Provide("boards.closePairing", registry.Typed(r.closePairing))
	return r, nil
}

// Close takes every paired board offline, and leaves no timer running.
func (r *Roster) Close() {
	defer r.hub.outbox.Drain()
	r.claim.TakeWhenFree()
	defer r.release()
	r.closeWindow()
	for _, a := range r.applicants {
		r.dismiss(a)
	}
	for _, m := range r.members {
		r.drop(m)
	}
}

// release ends a change to the roster, and tells of it.
func (r *Roster) release() {
	r.claim.AfterRelease(r.hub.outbox.Flush)
	r.claim.Release()
}

// BridgeID is the name by which boards know this host. It never changes.
func (r *Roster) BridgeID() string { return r.bridgeID }

// enrol and drop change the hub under r.mu, so that no reader sees a board of one
// pairing with the presence of another. The caller holds the claim.
func (r *Roster) enrol(m *member, catalog string) {
	m.catalog.Store(&catalog)
	m.paired, m.forget = context.WithCancel(context.Background())
	r.mu.Lock()
	defer r.mu.Unlock()
	if earlier := r.members[m.id]; earlier != nil {
		r.revoke(earlier)
	}
	r.members[m.id] = m
	r.byToken[sha256.Sum256([]byte(m.token))] = m
	r.hub.admit(m.id, m.name)
}

func (r *Roster) drop(m *member) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.revoke(m)
	r.hub.expel(m.id)
}

// revoke ends a pairing. The caller holds r.mu.
func (r *Roster) revoke(m *member) {
	delete(r.members, m.id)
	delete(r.byToken, sha256.Sum256([]byte(m.token)))
	m.forget()
}

// pair stores a board with a new token. The caller holds the claim.
func (r *Roster) pair(id, name string) (*member, error) {
	var key [32]byte
	_, _ = rand.Read(key[:]) // which never fails
	m := &member{id: id, name: name, token: hex.EncodeToString(key[:]), pairedAt: clock.Stamp(r.registry.Clock.Now())}
	err := r.store.Do(context.Background(), func(tx *store.Tx) error {
		return tx.Exec("INSERT OR REPLACE INTO boards (id, name, token, paired_at, catalog) VALUES (?, ?, ?, ?, '')", m.id, m.name, m.token, m.pairedAt)
	})
	if err == nil {
		r.enrol(m, "")
	}
	return m, err
}

// Identify returns the board that holds token, or nil. The context that it
// returns ends early if the board is forgotten; call done to release it.
func (r *Roster) Identify(ctx context.Context, token string) (_ context.Context, caller *registry.Principal, done func()) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	m := r.byToken[sha256.Sum256([]byte(token))]
	if m == nil {
		return ctx, nil, func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(m.paired, cancel)
	return ctx, Principal(m.id), func() {
		stop()
		cancel()
	}
}

// Knows reports whether a board is paired.
func (r *Roster) Knows(deviceID string) bool { return r.member(deviceID) != nil }

// member returns nil for a board that is not paired.
func (r *Roster) member(deviceID string) *member {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.members[deviceID]
}

// Sign returns the MAC, under a board's token, of items joined by newlines.
// It reports false if the board is not paired.
func (r *Roster) Sign(deviceID string, items ...string) (mac string, paired bool) {
	m := r.member(deviceID)
	if m == nil {
		return "", false
	}
	key, _ := hex.DecodeString(m.token) // pair encoded it
	hash := hmac.New(sha256.New, key)
	hash.Write([]byte(strings.Join(items, "\n")))
	return hex.EncodeToString(hash.Sum(nil)), true
}

// Announce is board.announce for a paired board, whose catalog is also stored.
// A nil catalog repeats the stored one, if there is one. That serves a board
// which has not noticed that the host restarted, or took it for gone.
func (r *Roster) Announce(ctx context.Context, caller *registry.Principal, catalog json.RawMessage) (json.RawMessage, error) {
	m, answer, err := r.announce(ctx, caller, catalog)
	if err != nil || catalog == nil || *m.catalog.Swap(new(string(catalog))) == string(catalog) {
		return answer, err
	}
	err = r.store.Do(context.WithoutCancel(ctx), func(tx *store.Tx) error {
		return tx.Exec("UPDATE boards SET catalog = ? WHERE id = ? AND token = ?", string(catalog), m.id, m.token)
	})
	if err != nil {
		r.registry.Log.Warn("a board's catalog could not be stored", "board", m.id, "error", err)
	}
	return answer, nil
}

func (r *Roster) announce(ctx context.Context, caller *registry.Principal, catalog json.RawMessage) (*member, json.RawMessage, error) {
	m := r.member(caller.ID)
	if m != nil && catalog == nil {
		catalog = json.RawMessage(*m.catalog.Load())
	}
	if m == nil || len(catalog) == 0 {
		return nil, nil, errNoCatalog(caller.ID)
	}
	ctx = context.WithValue(ctx, pairingKey{}, m.paired)
	result, err := r.registry.Invoke(ctx, caller, registry.Request{Operation: "board.announce", Input: catalog})
	return m, result.JSON, err
}

func errNoCatalog(deviceID string) error { return registry.NotFound("catalog of board", deviceID) }

// Paired is a board that the owner has paired.
type Paired struct {
	ID         string `json:"id"`
	Name       string `json:"name"`
	Online     bool   `json:"online"`
	PairedAt   string `json:"pairedAt"`
	LastSeenAt string `json:"lastSeenAt"`
}

// PairedList is the output of boards.paired.
type PairedList struct {
	Boards  []Paired `json:"boards"`
	Pairing Window   `json:"pairing"`
}

func (r *Roster) list(context.Context, *registry.Call, registry.None) (PairedList, error) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	list := PairedList{Boards: []Paired{}, Pairing: r.window}
	for _, m := range slices.SortedFunc(maps.Values(r.members), func(a, b *member) int { return cmp.Compare(a.id, b.id) }) {
		online, at := r.hub.seen(m.id)
		list.Boards = append(list.Boards, Paired{m.id, m.name, online, m.pairedAt, at})
	}
	return list, nil
}

func (r *Roster) forget(ctx context.Context, _ *registry.Call, in device) (registry.None, error) {
	defer r.registry.Busy()() // from the commit to its event
	if err := r.claim.Take(ctx); err != nil {
		return registry.None{}, err
	}
	defer r.release()
	m := r.members[strings.ToLower(strings.ReplaceAll(in.DeviceID, ":", ""))] // an id is a MAC address
	if m == nil {
		return registry.None{}, registry.NotFound("paired board", in.DeviceID).Next("patchbay board list shows their ids")
	}
	if err := r.store.Do(ctx, func(tx *store.Tx) error { return tx.Exec("DELETE FROM boards WHERE id = ?", m.id) }); err != nil {
		return registry.None{}, err
	}
	r.drop(m)
	r.hub.publish(registry.Event{Topic: Changed, Board: m.id})
	return registry.None{}, nil
}
