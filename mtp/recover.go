package mtp

import (
	"context"
	"fmt"
	"time"

	"github.com/patchbay-host/patchbay/mtp/internal/wire"
)

// quiet is how long an endpoint must be silent to count as drained.
const quiet = 100 * time.Millisecond

// drainRead is small enough for a slow device to fill within quiet.
const drainRead = 16 << 10

// recover brings the device back in step after a transaction broke off, or
// else ends the session.
func (s *Session) recover(cause error) {
	s.patience = s.limits.Greeting
	defer func() { s.patience = s.limits.Idle }()
	for range 2 { // a late answer to the broken transaction spoils one probe
		s.abort()
		if _, err := s.exchange(s.alive, request{code: wire.GetStorageIDs, receive: new(dataset)}); err == nil {
			return
		}
	}
	s.abandon(cause)
}

// abort cancels the latest transaction, discards what the device still sends,
// waits until it is no longer busy, and clears its stalls. Only the next
// transaction can tell whether that worked.
func (s *Session) abort() {
	ctx, cancel := context.WithTimeout(s.alive, s.limits.Greeting)
	defer cancel()
	_, _ = s.pipe.Control(wire.ClassOut, wire.RequestCancel, wire.Writer{}.U16(wire.EventCancel).U32(s.transaction-1))
	s.drain(ctx)
	for ctx.Err() == nil && s.busy() {
		s.pause()
	}
	if pipe, ok := s.pipe.(RepairablePipe); ok { // last, since a device may answer a cancel by stalling
		_ = pipe.ClearStalls()
	}
}

func (s *Session) drain(ctx context.Context) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	silence := time.AfterFunc(quiet, stop)
	defer silence.Stop()
	for ctx.Err() == nil {
		if _, err := s.pipe.Read(ctx, s.buffer[:drainRead]); err != nil {
			return
		}
		silence.Reset(quiet)
	}
}

func (s *Session) busy() bool {
	status := make([]byte, 32)
	n, err := s.pipe.Control(wire.ClassIn, wire.RequestStatus, status)
	if err != nil {
		return false
	}
	r := wire.Reader{Rest: status[:n]}
	r.U16()
	return r.U16() == wire.Busy
}

// abandon ends the session, and resets the responder for the next one.
func (s *Session) abandon(cause error) {
	if s.alive.Err() == nil {
		_, _ = s.pipe.Control(wire.ClassOut, wire.RequestReset, nil)
		s.end(fmt.Errorf("%w: %s", ErrGone, cause.Error()))
	}
}
