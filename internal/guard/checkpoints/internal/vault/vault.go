// Package vault is the SQLite file that checkpoints are kept in: chunks of
// content by their hash, what was last seen of each workspace, and what each call changed.
package vault

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"github.com/klauspost/compress/zstd"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/patchbay-host/patchbay/internal/base/disk"
	"github.com/patchbay-host/patchbay/internal/guard/checkpoints/internal/tree"
)

const version = 1

// Paths are blobs, since a name need not be UTF-8.
const schema = `
CREATE TABLE chunks (hash BLOB NOT NULL UNIQUE, data BLOB NOT NULL);
CREATE TABLE workspaces (id INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB NOT NULL UNIQUE, used INTEGER NOT NULL);
CREATE TABLE entries (workspace INTEGER, path BLOB, entry BLOB NOT NULL, PRIMARY KEY (workspace, path)) WITHOUT ROWID;
CREATE TABLE sessions (workspace INTEGER, name TEXT, turn INTEGER NOT NULL, told INTEGER NOT NULL, used INTEGER NOT NULL,
	PRIMARY KEY (workspace, name)) WITHOUT ROWID;
CREATE TABLE checkpoints (id INTEGER PRIMARY KEY AUTOINCREMENT, workspace INTEGER NOT NULL, time INTEGER NOT NULL,
	phase INTEGER NOT NULL, is_undo INTEGER NOT NULL, call BLOB NOT NULL);
CREATE INDEX checkpoints_by_workspace ON checkpoints (workspace, phase);
CREATE TABLE changes (id INTEGER PRIMARY KEY AUTOINCREMENT, checkpoint INTEGER NOT NULL REFERENCES checkpoints ON DELETE CASCADE,
	path BLOB NOT NULL, old BLOB NOT NULL, new BLOB NOT NULL, sure INTEGER NOT NULL, shared INTEGER NOT NULL,
	overdue INTEGER NOT NULL);
CREATE INDEX changes_by_checkpoint ON changes (checkpoint);
PRAGMA user_version = 1;`

// A commit outlives a kill without waiting for the disk. A power cut may lose the
// last ones, but for those before a Sync, and damages nothing.
var pragmas = []string{"busy_timeout(5000)", "foreign_keys(1)", "synchronous(NORMAL)", "checkpoint_fullfsync(1)", "journal_size_limit(4194304)"}

// Vault is safe for concurrent use.
type Vault struct {
	path    string
	file    os.FileInfo
	db      *sql.DB // one connection, so transactions take turns
	encoder *zstd.Encoder
	decoder *zstd.Decoder

	mu     sync.Mutex
	savers map[*Saver]bool // whose chunks no row may name yet
}

// Open opens the vault in dir, or makes one.
func Open(dir string) (*Vault, error) {
	if err := disk.MakeFolder(dir); err != nil {
		return nil, err
	}
	v := &Vault{path: fileIn(dir), savers: map[*Saver]bool{}}
	file, err := os.OpenFile(v.path, os.O_CREATE|os.O_RDWR, 0o600) // SQLite would make it readable by all
	if err != nil {
		return nil, disk.Explain(err, dir)
	}
	v.file, err = file.Stat()
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	v.encoder, err = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(chunkBytes),
		zstd.WithEncoderConcurrency(2), zstd.WithLowerEncoderMem(true), zstd.WithEncoderCRC(false))
	if err != nil {
		return nil, err
	}
	v.decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(2*chunkBytes))
	if err != nil {
		return nil, err
	}
	source := url.URL{Scheme: "file", Path: v.path, RawQuery: url.Values{"_pragma": pragmas}.Encode()}
	v.db, err = sql.Open("sqlite", source.String())
	if err != nil {
		return nil, err
	}
	v.db.SetMaxOpenConns(1)
	if err := v.prepare(); err != nil {
		return nil, errors.Join(err, v.Close())
	}
	return v, nil
}

func fileIn(dir string) string { return filepath.Join(dir, "checkpoints.db") }

func (v *Vault) prepare() error {
	var found int
	if err := v.db.QueryRow("PRAGMA user_version").Scan(&found); err != nil || found == version {
		return err
	}
	if found != 0 {
		return fmt.Errorf("%s was written by a later patchbay", v.path)
	}
	if _, err := v.db.Exec("PRAGMA page_size = 8192; PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	return v.Write(func(tx *Tx) { tx.exec(schema) })
}

// IsGone reports whether the file has been deleted or replaced. SQLite would go on writing to it, for nobody to read again.
func (v *Vault) IsGone() bool {
	now, err := os.Stat(v.path)
	return errors.Is(err, os.ErrNotExist) || err == nil && !os.SameFile(now, v.file)
}

// Close closes the file.
func (v *Vault) Close() error { return v.db.Close() }

// Sync returns once all that was written is on the disk, and no longer in the log.
func (v *Vault) Sync() error {
	_, err := v.db.Exec("PRAGMA wal_checkpoint(TRUNCATE)")
	return err
}

// Bytes is the size of the file, once its log has been written to it.
func (v *Vault) Bytes() (bytes int64, err error) {
	err = v.db.QueryRow("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").Scan(&bytes)
	return bytes, err
}

// IsDamage reports whether err means that the vault is of no more use.
func IsDamage(err error) bool {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		code := failure.Code() & 0xff
		return code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB
	}
	return errors.Is(err, tree.ErrDamaged)
}

// SetAside renames the closed vault in dir. It replaces the last one, so that the folder stays bounded.
func SetAside(dir string) error {
	_ = os.Rename(fileIn(dir)+"-wal", fileIn(dir)+".damaged-wal") // there may be none
	_ = os.Remove(fileIn(dir) + "-shm")
	return os.Rename(fileIn(dir), fileIn(dir)+".damaged")
}
