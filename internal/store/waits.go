package store

// Waits counts the transactions that have had to wait for another, those that
// wait now included.
func (s *Store) Waits() int64 { return s.db.Stats().WaitCount }
