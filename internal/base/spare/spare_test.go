package spare_test

import (
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/patchbay-host/patchbay/internal/base/spare"
)

// synctest fails the test if a goroutine is left, or if all of them block.
func TestNoTaskWaitsForAnotherAndCloseWaitsForAll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const tasks = 5
		workers, release := spare.New(), make(chan struct{})
		var started, ended atomic.Int32
		workers.Go(func() {}) // leaves a spare goroutine
		synctest.Wait()
		for range tasks {
			workers.Go(func() {
				started.Add(1)
				<-release
				ended.Add(1)
			})
		}
		if synctest.Wait(); started.Load() != tasks {
			t.Errorf("%d of %d tasks started", started.Load(), tasks)
		}
		close(release)
		defer workers.Close() // a second time
		if workers.Close(); ended.Load() != tasks {
			t.Errorf("%d of %d tasks had ended at Close", ended.Load(), tasks)
		}
	})
}
