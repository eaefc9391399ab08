// Package store is the host's SQLite database: one file, migrated on opening.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"

	_ "modernc.org/sqlite" // the driver
)

// A database's user_version is how many of these it has had, in name order.
// One that has been released never changes.
//
//go:embed migrations/*.sql
var migrations embed.FS

// Store is an open database. Its one connection runs one transaction at a time.
type Store struct {
	db *sql.DB
}

// Open opens or creates the database at an absolute path; "" keeps it in memory.
func Open(ctx context.Context, path string) (*Store, error) {
	source := ":memory:"
	if path != "" {
		// SQLite would create the file readable by all.
		file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
		if err != nil {
			return nil, err
		}
		_ = file.Close()
		source = (&url.URL{Scheme: "file", Path: path}).String()
	}
	db, err := sql.Open("sqlite", source+"?_pragma=foreign_keys(1)&_pragma=synchronous(FULL)&_pragma=busy_timeout(5000)&_pragma=secure_delete(1)")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	s := &Store{db}
	if err := s.migrate(context.WithoutCancel(ctx)); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
	}
	return s, nil
}

func (s *Store) migrate(ctx context.Context) error {
	steps, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	var version int
	if err := s.db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil {
		return err
	}
	if version > len(steps) {
		return fmt.Errorf("the database has format %d and this patchbay knows %d; use the newer patchbay that wrote it", version, len(steps))
	}
	if _, err := s.db.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	for ; version < len(steps); version++ {
		script, err := migrations.ReadFile(steps[version])
		if err != nil {
			return err
		}
		err = s.Do(ctx, func(tx *Tx) error { return tx.Exec(fmt.Sprintf("%s\nPRAGMA user_version = %d", script, version+1)) })
		if err != nil {
			return fmt.Errorf("%s: %w", steps[version], err)
		}
	}
	return nil
}

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }

// Scrub leaves no copy of deleted text in the database's files. SQLite has
// zeroed it in the database already; this empties the write-ahead log.
func (s *Store) Scrub() error {
	_, err := s.db.Exec("PRAGMA wal_checkpoint(TRUNCATE)")
	return err
}

// Tx is a transaction.
type Tx struct {
	tx *sql.Tx
	// ctx never ends: interrupting a statement would discard the connection.
	ctx context.Context
}

// Do runs work in a transaction, and commits it unless work fails or ctx has
// ended by then. So nothing takes effect for a caller who has given up.
// Work must not call Do.
func (s *Store) Do(ctx context.Context, work func(*Tx) error) error {
	steady := context.WithoutCancel(ctx)
	tx, err := s.db.BeginTx(steady, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	if err := work(&Tx{tx, steady}); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return tx.Commit()
}

// Exec runs a statement.
func (t *Tx) Exec(statement string, args ...any) error {
	_, err := t.tx.ExecContext(t.ctx, statement, args...)
	return err
}

// Row runs a query for at most one row.
func (t *Tx) Row(query string, args ...any) *sql.Row {
	return t.tx.QueryRowContext(t.ctx, query, args...)
}

// All runs a query, scanning each row into the fields that columns points at.
// The list is empty, not nil, when there are no rows.
func All[T any](t *Tx, columns func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := t.tx.QueryContext(t.ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	all := []T{}
	for rows.Next() {
		var row T
		if err := rows.Scan(columns(&row)...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

// List is All in a transaction of its own.
func List[T any](ctx context.Context, s *Store, columns func(*T) []any, query string, args ...any) (all []T, err error) {
	err = s.Do(ctx, func(tx *Tx) error {
		all, err = All(tx, columns, query, args...)
		return err
	})
	return all, err
}

// Column is the columns function for a query that selects one.
func Column[T any](value *T) []any { return []any{value} }
