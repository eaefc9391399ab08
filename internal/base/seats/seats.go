// Package seats bounds the connections of a listener, without letting idle ones
// keep a new one out.
package seats

import (
	"sync"
	"time"
)

// grace is how long a connection must have been idle to be displaced, so that a
// new one has the time to send its request.
const grace = 100 * time.Millisecond

// Pool holds the connections of one listener. It is safe for concurrent use.
type Pool struct {
	size int

	mu    sync.Mutex
	taken map[*Seat]bool
	busy  int
}

// Seat is one connection's place.
type Seat struct {
	pool     *Pool
	displace func()

	// The pool's mutex guards these.
	busy      bool
	idleSince time.Time
}

// New returns a pool for that many connections.
func New(size int) *Pool { return &Pool{size: size, taken: map[*Seat]bool{}} }

// Take seats a new, idle connection, which displace would close. In a full pool
// it displaces the longest idle one, and may wait out the grace of that. It
// returns nil if all are busy.
func (p *Pool) Take(displace func()) *Seat {
	seat := &Seat{pool: p, displace: displace}
	for {
		seated, displaced, wait := p.try(seat)
		if displaced != nil {
			displaced.displace()
		}
		switch {
		case seated:
			return seat
		case wait == 0:
			return nil
		}
		time.Sleep(wait)
	}
}

// try seats a connection, or says how long to wait if waiting may help.
func (p *Pool) try(seat *Seat) (seated bool, displaced *Seat, wait time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.taken) >= p.size {
		displaced = p.longestIdle()
		if displaced == nil {
			return false, nil, 0
		}
		if left := grace - time.Since(displaced.idleSince); left > 0 {
			return false, nil, left
		}
		delete(p.taken, displaced)
	}
	seat.idleSince = time.Now()
	p.taken[seat] = true
	return true, displaced, 0
}

func (p *Pool) longestIdle() (longest *Seat) {
	for seat := range p.taken {
		if !seat.busy && (longest == nil || seat.idleSince.Before(longest.idleSince)) {
			longest = seat
		}
	}
	return longest
}

// Use marks the connection as busy. It fails if most are busy already, or if the
// connection has been displaced.
func (s *Seat) Use(most int) bool {
	p := s.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if !s.busy && p.taken[s] && p.busy < most {
		s.busy = true
		p.busy++
	}
	return s.busy
}

// Rest marks the connection as idle from now on.
func (s *Seat) Rest() {
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	s.rest()
}

func (s *Seat) rest() {
	if s.busy {
		s.pool.busy--
	}
	s.busy, s.idleSince = false, time.Now()
}

// Leave frees the seat of a connection that has closed.
func (s *Seat) Leave() {
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	s.rest()
	delete(s.pool.taken, s)
}
