package control

import (
	"context"
	"io"
	"slices"
	"sync"
	"time"
)

// chunkBytes is the step in which a slow peer's progress is noticed.
const chunkBytes = 64 << 10

// outbox holds the frames that a connection has yet to take. It has no
// goroutine of its own: whoever adds the first frame flushes, so a lone reply
// costs no hand-over and a burst shares one write.
type outbox struct {
	to      io.WriteCloser
	backlog *backlog

	mu       sync.Mutex
	waiting  [][]byte  // small frames are joined, and large ones are never copied
	unsent   int       // waiting, and what the flusher has taken
	lastRead time.Time // when unsent last fell, or rose from 0
	flushing bool
	broken   bool
	progress chan struct{} // if not nil, closed when unsent next falls
}

// add queues a frame. If it reports true, the caller must call flush.
func (o *outbox) add(frame []byte) (mustFlush bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.broken {
		return false
	}
	if o.unsent == 0 {
		o.lastRead = time.Now()
	}
	o.unsent += len(frame)
	o.backlog.add(len(frame))
	if last := len(o.waiting) - 1; last >= 0 && len(o.waiting[last])+len(frame) <= chunkBytes {
		o.waiting[last] = append(o.waiting[last], frame...)
	} else {
		o.waiting = append(o.waiting, frame)
	}
	mustFlush, o.flushing = !o.flushing, true
	return mustFlush
}

// post queues a frame, and never waits for the reader.
func (o *outbox) post(frame []byte) {
	if o.add(frame) {
		go o.flush()
	}
}

func (o *outbox) flush() {
	for batch := o.take(); batch != nil; batch = o.take() {
		for chunk := range slices.Chunk(batch, chunkBytes) {
			if _, err := o.to.Write(chunk); err != nil {
				o.abandon()
				return
			}
			o.sent(len(chunk))
		}
	}
}

func (o *outbox) take() []byte {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.flushing = len(o.waiting) > 0
	if !o.flushing {
		return nil
	}
	batch := o.waiting[0]
	o.waiting = slices.Delete(o.waiting, 0, 1)
	return batch
}

func (o *outbox) sent(n int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.broken {
		return
	}
	o.shrink(n)
	if o.unsent > 0 {
		o.lastRead = time.Now()
	}
}

// abandon drops what is unsent, and closes the connection, which ends its reader too.
func (o *outbox) abandon() {
	_ = o.to.Close()
	o.mu.Lock()
	defer o.mu.Unlock()
	o.waiting, o.broken = nil, true
	o.shrink(o.unsent)
}

// shrink is called with o.mu held.
func (o *outbox) shrink(n int) {
	o.unsent -= n
	o.backlog.add(-n)
	if o.progress != nil {
		close(o.progress)
		o.progress = nil
	}
}

// stalledFor returns how long the peer has left all that is unsent unread.
func (o *outbox) stalledFor() time.Duration {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.unsent == 0 {
		return 0
	}
	return time.Since(o.lastRead)
}

// over returns nil if at most n bytes are unsent, and otherwise a channel that
// closes when there are fewer than now.
func (o *outbox) over(n int) <-chan struct{} {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.unsent <= n {
		return nil
	}
	if o.progress == nil {
		o.progress = make(chan struct{})
	}
	return o.progress
}

// drainTo waits until at most n bytes are unsent.
func (o *outbox) drainTo(ctx context.Context, n int) error {
	for progress := o.over(n); progress != nil; progress = o.over(n) {
		select {
		case <-progress:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}
