package policy

import (
	"context"
	"log/slog"
	"sync"

	"github.com/patchbay-host/patchbay/internal/base/store"
)

// keeper stores what the next host would like to know, in the background, since no hook waits for the disk.
type keeper struct {
	store   *store.Store
	log     *slog.Logger
	working sync.WaitGroup

	mu sync.Mutex
	// waiting has the latest write about each subject.
	waiting           map[string]func(*store.Tx) error
	isWorking, closed bool
}

func (k *keeper) keep(subject string, write func(*store.Tx) error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.closed {
		return
	}
	if k.waiting == nil {
		k.waiting = map[string]func(*store.Tx) error{}
	}
	k.waiting[subject] = write
	if !k.isWorking {
		k.isWorking = true
		k.working.Go(k.work)
	}
}

func (k *keeper) work() {
	for writes := k.next(); writes != nil; writes = k.next() {
		err := k.store.Do(context.Background(), func(tx *store.Tx) error {
			for _, write := range writes {
				if err := write(tx); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			k.log.Warn("the next host may lack a policy's last good rules, or repeat a notice", "error", err)
		}
	}
}

func (k *keeper) next() (writes map[string]func(*store.Tx) error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	writes, k.waiting = k.waiting, nil
	k.isWorking = writes != nil
	return writes
}

func (k *keeper) close() {
	k.mu.Lock()
	k.closed = true
	k.mu.Unlock()
	k.working.Wait()
}

func keepLatest(tx *store.Tx, table string, rows int) error {
	return tx.Exec(`DELETE FROM `+table+` WHERE rowid NOT IN (SELECT rowid FROM `+table+` ORDER BY rowid DESC LIMIT ?)`, rows)
}
