package vault

import (
	"crypto/sha256"
	"slices"
	"time"

	"github.com/patchbay-host/patchbay/internal/guard/checkpoints/internal/tree"
)

// Item is something that a clean-up may drop: a record, or else what was last seen of a workspace.
type Item struct {
	Time      time.Time
	Record    int64
	Workspace string
}

// Items returns them oldest first. A call that is still open goes with its workspace.
func (tx *Tx) Items() (items []Item) {
	var item Item
	var at int64
	const query = `SELECT time, id, '', 0 AS rank FROM checkpoints WHERE phase >= ?
		UNION ALL SELECT used, 0, path, 1 FROM workspaces WHERE EXISTS (SELECT 1 FROM entries WHERE workspace = workspaces.id)
		ORDER BY 1, 4, 2`
	tx.each(query, []any{Presumed}, []any{&at, &item.Record, &item.Workspace, new(int)}, func() error {
		item.Time = time.Unix(0, at)
		items = append(items, item)
		return nil
	})
	return items
}

// DropRecord deletes one, with its changes.
func (tx *Tx) DropRecord(id int64) { tx.exec("DELETE FROM checkpoints WHERE id = ?", id) }

// DropTree deletes what was last seen of a workspace, and the calls that were still compared with it.
func (tx *Tx) DropTree(workspace int64) {
	tx.exec("DELETE FROM entries WHERE workspace = ?", workspace)
	tx.exec("DELETE FROM checkpoints WHERE workspace = ? AND phase < ?", workspace, Presumed)
}

// DropUnused deletes the sessions, and the names of the workspaces, that were last used before a time.
func (tx *Tx) DropUnused(before time.Time) {
	tx.exec("DELETE FROM sessions WHERE used < ?", before.UnixNano())
	tx.exec(`DELETE FROM workspaces WHERE used < ?
		AND NOT EXISTS (SELECT 1 FROM entries WHERE workspace = workspaces.id)
		AND NOT EXISTS (SELECT 1 FROM sessions WHERE workspace = workspaces.id)
		AND NOT EXISTS (SELECT 1 FROM checkpoints WHERE workspace = workspaces.id)`, before.UnixNano())
}

// Sweep deletes the chunks that nothing names.
func (v *Vault) Sweep() error {
	return v.Write(func(tx *Tx) {
		used := v.beingSaved()
		var stored []byte
		tx.each("SELECT entry FROM entries UNION ALL SELECT old FROM changes UNION ALL SELECT new FROM changes", nil, []any{&stored}, func() error {
			entry, err := tree.Decode(stored)
			if err != nil || len(entry.Chunks())%sha256.Size != 0 {
				return tree.ErrDamaged
			}
			for sum := range slices.Chunk([]byte(entry.Chunks()), sha256.Size) {
				used[hash(sum)] = true
			}
			return nil
		})
		var unused []int64
		var id int64
		tx.each("SELECT rowid, hash FROM chunks", nil, []any{&id, &stored}, func() error {
			if len(stored) != sha256.Size || !used[hash(stored)] {
				unused = append(unused, id)
			}
			return nil
		})
		for _, id := range unused {
			tx.exec("DELETE FROM chunks WHERE rowid = ?", id)
		}
	})
}

func (v *Vault) beingSaved() map[hash]bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	hashes := map[hash]bool{}
	for s := range v.savers {
		for sum := range s.saved {
			hashes[sum] = true
		}
	}
	return hashes
}
