package vault

import (
	"bytes"
	"encoding/gob"
	"errors"
	"time"

	"github.com/patchbay-host/patchbay/internal/guard/checkpoints/internal/tree"
)

// Phase is how far a call has come.
type Phase int

// The phases.
const (
	// Running calls are given the changes in their scope.
	Running Phase = iota
	// Overtaken calls have probably ended unseen, since their session has gone on.
	// What changes in their scope is theirs only if their end is reported after all.
	Overtaken
	// Presumed calls have been closed without word of their end.
	Presumed
	// Ended calls were seen to end.
	Ended
)

// Record is the checkpoint of a call or an undo.
type Record struct {
	ID    int64
	Time  time.Time
	Phase Phase
	Call
	// Changes are oldest first. Only History reads them.
	Changes []Change
}

// Call is the part of a record that never changes.
type Call struct {
	Session, Key, Summary string
	Turn                  int
	Scope                 tree.Scope
	Lacks                 []tree.Lack
	MoreLacks             int
	// Began is the time by the clock that stamps files.
	Began time.Time
	// Missed means that the call went on without a whole checkpoint.
	Missed bool
	// Reverts has the changes that an undo sets out to take back, by path, oldest first.
	Reverts map[string][]int64
}

// IsUndo reports whether c is one.
func (c Call) IsUndo() bool { return len(c.Reverts) > 0 }

// Change is what one scan found at one path.
type Change struct {
	ID            int64
	Path          string
	Before, After tree.State
	// Shared means that a call of another session could have made it too.
	Shared bool
	// Overdue means that it was made long after its call began.
	Overdue bool
}

// FindWorkspace returns its id, or 0.
func (tx *Tx) FindWorkspace(path string) (id int64) {
	tx.each("SELECT id FROM workspaces WHERE path = ?", []any{[]byte(path)}, []any{&id}, nil)
	return id
}

// UseWorkspace returns its id, and notes that it is in use.
func (tx *Tx) UseWorkspace(path string, now time.Time) int64 {
	tx.exec("INSERT INTO workspaces (path, used) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET used = ?2", []byte(path), now.UnixNano())
	return tx.FindWorkspace(path)
}

// LoadTree fills t with what was last seen.
func (tx *Tx) LoadTree(workspace int64, t *tree.Tree) {
	var path string
	var stored []byte
	tx.each("SELECT path, entry FROM entries WHERE workspace = ? ORDER BY path", []any{workspace}, []any{&path, &stored}, func() error {
		entry, err := tree.Decode(stored)
		if err != nil {
			return err
		}
		return t.Load(path, entry)
	})
}

// UpdateTree stores what a scan found.
func (tx *Tx) UpdateTree(workspace int64, updates []tree.Update) {
	for _, u := range updates {
		if u.After.Kind == tree.Absent {
			tx.exec("DELETE FROM entries WHERE workspace = ? AND path = ?", workspace, []byte(u.Path))
		} else {
			tx.exec("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", workspace, []byte(u.Path), u.After.Encode())
		}
	}
}

// Add stores a new record, and gives it its ID.
func (tx *Tx) Add(workspace int64, r *Record) {
	var call bytes.Buffer
	tx.err = errors.Join(tx.err, gob.NewEncoder(&call).Encode(r.Call)) // JSON would alter a name that is not UTF-8
	r.ID = tx.exec("INSERT INTO checkpoints VALUES (NULL, ?, ?, ?, ?, ?)", workspace, r.Time.UnixNano(), r.Phase, r.IsUndo(), call.Bytes())
}

// AddChange gives a change to a record. One that is not sure counts only once the record has Ended.
func (tx *Tx) AddChange(record int64, c Change, sure bool) {
	before, after := tree.Entry{State: c.Before}, tree.Entry{State: c.After}
	const query = "INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)"
	tx.exec(query, record, []byte(c.Path), before.Encode(), after.Encode(), sure, c.Shared, c.Overdue)
}

// Advance moves a record on. One that closes with nothing to tell is deleted.
func (tx *Tx) Advance(r *Record, to Phase) {
	r.Phase = to
	tx.exec("UPDATE checkpoints SET phase = ? WHERE id = ?", to, r.ID)
	switch to {
	case Ended:
		tx.exec("UPDATE changes SET sure = 1 WHERE checkpoint = ? AND NOT sure", r.ID)
	case Presumed:
		tx.exec("DELETE FROM changes WHERE checkpoint = ? AND NOT sure", r.ID)
	}
	if to >= Presumed && !r.Missed {
		tx.exec("DELETE FROM checkpoints WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM changes WHERE checkpoint = ?1)", r.ID)
	}
}

// Records returns those of a workspace that have come no further than a phase, oldest first.
func (tx *Tx) Records(workspace int64, upTo Phase) (records []*Record) {
	var id, at int64
	var phase Phase
	var call []byte
	const query = "SELECT id, time, phase, call FROM checkpoints WHERE workspace = ? AND phase <= ? ORDER BY id"
	tx.each(query, []any{workspace, upTo}, []any{&id, &at, &phase, &call}, func() error {
		r := &Record{ID: id, Time: time.Unix(0, at), Phase: phase}
		records = append(records, r)
		if gob.NewDecoder(bytes.NewReader(call)).Decode(&r.Call) != nil {
			return tree.ErrDamaged
		}
		return nil
	})
	return records
}

// History returns every record of a workspace, with its changes, oldest first.
func (tx *Tx) History(workspace int64) []*Record {
	records := tx.Records(workspace, Ended)
	byID := map[int64]*Record{}
	for _, r := range records {
		byID[r.ID] = r
	}
	var c Change
	var record int64
	var old, changed []byte
	const query = `SELECT changes.id, checkpoint, path, old, new, shared, overdue FROM checkpoints JOIN changes ON checkpoint = checkpoints.id
		WHERE workspace = ? AND sure ORDER BY changes.id`
	tx.each(query, []any{workspace}, []any{&c.ID, &record, &c.Path, &old, &changed, &c.Shared, &c.Overdue}, func() error {
		before, err1 := tree.Decode(old)
		after, err2 := tree.Decode(changed)
		c.Before, c.After = before.State, after.State
		byID[record].Changes = append(byID[record].Changes, c)
		return errors.Join(err1, err2)
	})
	return records
}

const lastChange = "(SELECT coalesce(max(id), 0) FROM changes)"

// Turn returns the number of a session's turn, which is 0 before its first prompt.
func (tx *Tx) Turn(workspace int64, session string, now time.Time) (turn int) {
	const query = "INSERT INTO sessions VALUES (?1, ?2, 0, " + lastChange + ", ?3) ON CONFLICT DO UPDATE SET used = ?3 RETURNING turn"
	tx.each(query, []any{workspace, session, now.UnixNano()}, []any{&turn}, nil)
	return turn
}

// NextTurn begins one.
func (tx *Tx) NextTurn(workspace int64, session string, now time.Time) {
	tx.Turn(workspace, session, now)
	tx.exec("UPDATE sessions SET turn = turn + 1 WHERE workspace = ? AND name = ?", workspace, session)
}

// TakeUndone returns the paths that undos have changed since a session was last told of them.
func (tx *Tx) TakeUndone(workspace int64, session string) (undone []string) {
	var path string
	const query = `SELECT DISTINCT path FROM changes JOIN checkpoints ON checkpoint = checkpoints.id
		WHERE changes.id > (SELECT told FROM sessions WHERE workspace = ?1 AND name = ?2) AND workspace = ?1 AND is_undo ORDER BY path`
	tx.each(query, []any{workspace, session}, []any{&path}, func() error {
		undone = append(undone, path)
		return nil
	})
	tx.exec("UPDATE sessions SET told = "+lastChange+" WHERE workspace = ? AND name = ?", workspace, session)
	return undone
}
