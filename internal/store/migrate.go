package store

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
)

// A database's user_version is how many of these it has had, in name order.
// One that has been released never changes.
//
//go:embed migrations/*.sql
var migrations embed.FS

func (s *Store) migrate(ctx context.Context) error {
	steps, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	var version int
	if err := s.writer.db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil {
		return err
	}
	if version > len(steps) {
		return fmt.Errorf("the database has format %d and this patchbay knows %d; use the newer patchbay that wrote it", version, len(steps))
	}
	if _, err := s.writer.db.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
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
