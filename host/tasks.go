package host

import (
	"context"
	"sync"
)

// tasks is a plugin's goroutines. None starts once it has been cancelled.
type tasks struct {
	ctx context.Context // ends at cancel

	mu      sync.Mutex
	end     context.CancelFunc
	running sync.WaitGroup
}

func newTasks() *tasks {
	ctx, end := context.WithCancel(context.Background())
	return &tasks{ctx: ctx, end: end}
}

// start reports whether task will run.
func (t *tasks) start(task func()) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ctx.Err() != nil {
		return false
	}
	t.running.Go(task)
	return true
}

func (t *tasks) cancel() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.end()
}

func (t *tasks) wait() { t.running.Wait() }
