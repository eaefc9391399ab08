package control

import (
	"context"
	"io"
	"slices"
	"sync"
)

// chunkBytes is the step in which a slow peer's progress is noticed.
const chunkBytes = 64 << 10

// outbox holds the frames that a connection has yet to take. It has no
// goroutine of its own: whoever adds the first frame flushes, so a lone reply
// costs no hand-over and a burst shares one write.
type outbox struct {
	to    io.WriteCloser
	limit int

	mu       sync.Mutex
	waiting  []byte
	unsent   int // waiting, and what the flusher has taken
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
	if o.unsent += len(frame); o.waiting == nil {
		o.waiting = frame
	} else {
		o.waiting = append(o.waiting, frame...)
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
			_, err := o.to.Write(chunk)
			if o.sent(len(chunk), err); err != nil {
				_ = o.to.Close() // which ends the connection's reader too
				return
			}
		}
	}
}

func (o *outbox) take() (batch []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	batch, o.waiting, o.flushing = o.waiting, nil, o.waiting != nil
	return batch
}

func (o *outbox) sent(n int, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.unsent -= n; err != nil {
		o.waiting, o.unsent, o.broken = nil, 0, true
	}
	if o.progress != nil {
		close(o.progress)
		o.progress = nil
	}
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
