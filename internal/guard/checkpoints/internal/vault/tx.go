package vault

import "database/sql"

// Tx is a transaction. After its first error its methods do nothing, and Write returns that error.
type Tx struct {
	tx         *sql.Tx
	statements map[string]*sql.Stmt
	err        error
}

// Write runs a transaction, which may also only read.
func (v *Vault) Write(do func(*Tx)) error {
	begun, err := v.db.Begin()
	if err != nil {
		return err
	}
	tx := &Tx{tx: begun, statements: map[string]*sql.Stmt{}}
	do(tx)
	if tx.err != nil {
		_ = begun.Rollback() // SQLite may have done so already
		return tx.err
	}
	return begun.Commit()
}

// exec returns the id of the row that it inserted.
func (tx *Tx) exec(query string, args ...any) (id int64) {
	if tx.err == nil && tx.statements[query] == nil {
		tx.statements[query], tx.err = tx.tx.Prepare(query)
	}
	if tx.err != nil {
		return 0
	}
	var result sql.Result
	result, tx.err = tx.statements[query].Exec(args...)
	if tx.err == nil {
		id, tx.err = result.LastInsertId()
	}
	return id
}

// each scans every row into columns, and then calls use, unless that is nil.
func (tx *Tx) each(query string, args, columns []any, use func() error) {
	if tx.err != nil {
		return
	}
	rows, err := tx.tx.Query(query, args...)
	if err != nil {
		tx.err = err
		return
	}
	defer rows.Close()
	for tx.err == nil && rows.Next() {
		tx.err = rows.Scan(columns...)
		if tx.err == nil && use != nil {
			tx.err = use()
		}
	}
	if tx.err == nil {
		tx.err = rows.Err()
	}
}
