package host

import "sync"

// traffic counts a plugin's calls in flight, so that a version which is being
// replaced can finish them while its successor takes the new ones.
type traffic struct {
	mu        sync.Mutex
	inFlight  int
	successor *plugin
	drained   chan struct{}
}

// begin counts a call, unless there is a successor to take it.
func (t *traffic) begin() (successor *plugin) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.successor == nil {
		t.inFlight++
	}
	return t.successor
}

// end follows each begin that returned nil.
func (t *traffic) end() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.inFlight--
	if t.inFlight == 0 && t.successor != nil {
		close(t.drained)
	}
}

// redirect returns a channel that closes when no call is in flight.
func (t *traffic) redirect(successor *plugin) <-chan struct{} {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.successor = successor
	t.drained = make(chan struct{})
	if t.inFlight == 0 {
		close(t.drained)
	}
	return t.drained
}

func (t *traffic) redirected() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.successor != nil
}
