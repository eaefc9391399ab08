package guard

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/patchbay-host/patchbay/internal/base/clock"
	"github.com/patchbay-host/patchbay/internal/base/store"
	"github.com/patchbay-host/patchbay/registry"
)

// The activity as it is stored.

func (a *activity) write(tx *store.Tx, news batch) error {
	for _, e := range news.calls {
		if err := tx.Exec("INSERT INTO activity_calls (at, session, entry) VALUES (?, ?, ?)", e.At, e.SessionID, string(registry.MustEncode(e))); err != nil {
			return err
		}
	}
	for key, s := range news.sessions {
		if err := tx.Exec("INSERT OR REPLACE INTO activity_sessions VALUES (?, ?, ?, ?)", key.assistant, key.id, s.UpdatedAt, string(registry.MustEncode(s))); err != nil {
			return err
		}
	}
	for assistant, at := range news.callers {
		if err := tx.Exec("INSERT OR REPLACE INTO activity_assistants VALUES (?, ?)", assistant, at); err != nil {
			return err
		}
	}
	return errors.Join(a.writeCounts(tx, news.counts), a.prune(tx))
}

func (a *activity) cutoff() string {
	return clock.Stamp(a.registry.Clock.Now().Add(-a.registry.Limits.Activity))
}

func (a *activity) prune(tx *store.Tx) error {
	limits := a.registry.Limits
	return errors.Join(
		tx.Exec("DELETE FROM activity_calls WHERE seq <= (SELECT max(seq) FROM activity_calls) - ?", limits.ActivityCalls),
		tx.Exec("DELETE FROM activity_calls WHERE at < ?", a.cutoff()),
		tx.Exec(`DELETE FROM activity_sessions WHERE updated_at < ?
			OR rowid NOT IN (SELECT rowid FROM activity_sessions ORDER BY updated_at DESC, rowid DESC LIMIT ?)`, a.cutoff(), limits.ActivitySessions),
		// A client may give any name, so these need a bound too.
		tx.Exec(`DELETE FROM activity_assistants
			WHERE rowid NOT IN (SELECT rowid FROM activity_assistants ORDER BY last_called_at DESC LIMIT ?)`, limits.ActivitySessions))
}

// storedSessions returns the sessions, last heard of first.
func (a *activity) storedSessions(ctx context.Context) ([]sessionEntry, error) {
	documents, err := store.List(ctx, a.store, store.Column[[]byte],
		"SELECT entry FROM activity_sessions WHERE updated_at >= ? ORDER BY updated_at DESC, rowid DESC", a.cutoff())
	sessions := make([]sessionEntry, len(documents))
	for i, document := range documents {
		err = errors.Join(err, json.Unmarshal(document, &sessions[i]))
	}
	return sessions, err
}

func (a *activity) storedCalls(ctx context.Context, clauses string, args ...any) ([]entry, error) {
	type row struct {
		seq      int64
		document []byte
	}
	rows, err := store.List(ctx, a.store, func(r *row) []any { return []any{&r.seq, &r.document} },
		"SELECT seq, entry FROM activity_calls WHERE at >= ? AND "+clauses, append([]any{a.cutoff()}, args...)...)
	calls := make([]entry, len(rows))
	for i, r := range rows {
		err = errors.Join(err, json.Unmarshal(r.document, &calls[i]))
		calls[i].Seq = r.seq
	}
	return calls, err
}

func (a *activity) lastCalls(ctx context.Context) (map[string]string, error) {
	a.flush()
	rows, err := store.List(ctx, a.store, func(r *[2]string) []any { return []any{&r[0], &r[1]} },
		"SELECT assistant, last_called_at FROM activity_assistants")
	calls := map[string]string{}
	for _, row := range rows {
		calls[row[0]] = row[1]
	}
	return calls, err
}
