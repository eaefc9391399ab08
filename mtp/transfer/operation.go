package transfer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/internal/clock"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

// operation is a transfer that has not ended.
type operation struct {
	*Service
	claim
	plan   *plan
	caller *registry.Principal
	action string
	// attended is true if it runs on the owner's approval, not on a standing right.
	attended bool
	withdraw func()
	ctx      context.Context
	abort    context.CancelCauseFunc

	mu         sync.Mutex
	transfer   Transfer
	changed    chan struct{} // closed and replaced at each announcement
	announced  time.Time
	savedFiles int
}

func (s *Service) newOperation(r rights, c claim, p *plan, attended bool) (*operation, error) {
	op := &operation{Service: s, claim: c, plan: p, caller: r.caller, action: r.action, attended: attended, withdraw: func() {}, changed: make(chan struct{})}
	op.transfer = Transfer{
		ID: c.id, StartedBy: op.starter(), DeviceID: p.DeviceID, Direction: p.Direction, Source: p.Source, Destination: p.Destination,
		TotalBytes: p.Size, TotalFiles: p.Files, CreatedAt: clock.Stamp(s.now()),
	}
	first := Queued
	if attended {
		first = Pending
	}
	if err := op.enter(first); err != nil {
		return nil, err
	}
	op.ctx, op.abort = context.WithCancelCause(p.connection.ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.live[strings.ToLower(c.id)] = op
	return op, nil
}

func (op *operation) starter() string {
	if op.caller.Kind == manifests.Plugin {
		return op.caller.String()
	}
	return string(op.caller.Kind)
}

func (s *Service) running(id string) *operation {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.live[strings.ToLower(id)]
}

func (s *Service) unfinished() []*operation {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.live))
}

func (op *operation) current() (_ Transfer, changed <-chan struct{}) {
	op.mu.Lock()
	defer op.mu.Unlock()
	return op.transfer, op.changed
}

// enter changes the state, once the journal has it. Only an end follows Cancelling.
func (op *operation) enter(state State) error {
	op.mu.Lock()
	defer op.mu.Unlock()
	if op.transfer.Terminal || op.transfer.State == Cancelling {
		return nil
	}
	next := op.transfer
	next.enter(state)
	if err := op.save(&next); err != nil {
		return err
	}
	op.transfer = next
	op.publish()
	return nil
}

func (op *operation) save(t *Transfer) error {
	t.UpdatedAt, op.savedFiles = clock.Stamp(op.now()), t.CompletedFiles
	return op.journal.save(op.claim, new(t.report(op.plan.id)))
}

// publish never drops a state, and lets newer progress replace older. The caller holds mu.
func (op *operation) publish() {
	op.announced = op.now()
	op.transfer.UpdatedAt = clock.Stamp(op.announced)
	close(op.changed)
	op.changed = make(chan struct{})
	event := topics.NewEvent(topics.OnTransfer[Transfer]{Operation: op.transfer})
	event.Coalesce, event.Keep = op.id+string(op.transfer.State), op.transfer.Terminal
	op.registry.Publish(event)
}

// progress changes the counts, and now and then tells of them.
func (op *operation) progress(change func(*Transfer)) {
	op.mu.Lock()
	defer op.mu.Unlock()
	if change(&op.transfer); op.now().Sub(op.announced) < op.limits.TransferProgress {
		return
	}
	if op.transfer.CompletedFiles > op.savedFiles {
		_ = op.save(&op.transfer) // nothing depends on the counts, and a failing journal stops the next step
	}
	op.publish()
}

// Write counts bytes as moved.
func (op *operation) Write(p []byte) (int, error) {
	op.progress(func(t *Transfer) { t.CompletedBytes += int64(len(p)) })
	return len(p), nil
}

// queue runs the transfer after the device's earlier ones. The caller holds intake.
func (op *operation) queue() {
	c, idle := op.plan.connection, op.registry.Busy()
	if c.ctx.Err() != nil {
		op.finish(context.Cause(c.ctx))
		idle()
		return
	}
	before, after := c.lastInRow, make(chan struct{})
	c.lastInRow = after
	c.transfers.Go(func() {
		select {
		case <-before:
		case <-op.ctx.Done():
		}
		op.finish(op.run())
		idle()
		<-before
		close(after)
	})
}

func (op *operation) run() error {
	if op.ctx.Err() != nil {
		return context.Cause(op.ctx)
	}
	if err := op.enter(Running); err != nil {
		return err
	}
	r, err := op.rights(len(op.plan.Conflicts) > 0)
	if err != nil {
		return err
	}
	if err := op.plan.permitAll(r); err != nil {
		return err
	}
	if op.plan.Direction == download {
		return op.download()
	}
	return op.upload(r)
}

// rights returns the caller's as they are now, unless they no longer cover the transfer.
func (op *operation) rights(replacing bool) (rights, error) {
	r := op.rightsOf(op.caller, op.action)
	if err := r.act(); err != nil || op.attended {
		return r, err
	}
	return r, r.unattended(replacing)
}

// mayWrite is asked before each entry, and again before a file takes its name.
func (op *operation) mayWrite(e entry) error {
	if op.ctx.Err() != nil {
		return context.Cause(op.ctx)
	}
	r, err := op.rights(op.plan.replaces(e))
	if err != nil {
		return err
	}
	return op.plan.permit(r, e)
}

// write runs the writing of one entry, with its permission and its progress.
func (op *operation) write(e entry, write func() error) error {
	if err := op.mayWrite(e); err != nil {
		return err
	}
	op.progress(func(t *Transfer) { t.CurrentPath = op.plan.to(e) })
	if err := write(); err != nil {
		return fmt.Errorf("%q: %w", op.plan.to(e), err)
	}
	if !e.folder {
		op.progress(func(t *Transfer) { t.CompletedFiles++ })
	}
	return nil
}

// halt stops a transfer, at once if it has not been let in. The caller holds intake.
func (op *operation) halt(cause error) {
	op.abort(cause)
	if t, _ := op.current(); t.State == Pending {
		op.finish(cause)
	} else if err := op.enter(Cancelling); err != nil {
		op.registry.Log.Error("cancelling a transfer", "operation", op.id, "error", err)
	}
}

// remark adds a sentence to the message that the transfer will end with.
func (op *operation) remark(format string, args ...any) {
	op.mu.Lock()
	defer op.mu.Unlock()
	op.transfer.Message += " " + fmt.Sprintf(format, args...)
}

func (op *operation) finish(err error) {
	if errors.Is(err, context.Canceled) && op.ctx.Err() != nil {
		err = context.Cause(op.ctx)
	}
	op.abort(nil)
	op.withdraw()
	op.mu.Lock()
	defer op.mu.Unlock()
	t := &op.transfer
	if err == nil {
		op.succeed(t)
	} else {
		failure, state := classify(err), Failed
		if failure == errShutdown {
			state = Interrupted
		} else if failure.Code == abi.Cancelled {
			state = Cancelled
		}
		t.enter(state)
		t.ErrorCode, t.Message = failure.Code, fmt.Sprintf("%s. %d of %d files arrived.%s", failure.Message, t.CompletedFiles, t.TotalFiles, t.Message)
	}
	if err := op.save(t); err != nil { // it stays in memory, so that it is reported truly until a restart
		op.registry.Log.Error("ending a transfer", "operation", op.id, "error", err)
	} else {
		op.Service.mu.Lock()
		delete(op.live, strings.ToLower(op.id))
		op.Service.mu.Unlock()
	}
	op.publish()
}

func (op *operation) succeed(t *Transfer) {
	t.enter(Completed)
	t.CompletedBytes, t.CurrentPath = t.TotalBytes, ""
	moved := text.Size(t.TotalBytes)
	switch {
	case op.plan.Direction == upload && op.plan.storage.installs():
		t.Verification, t.Message = "sentToDBIUnverified", moved+" sent to DBI. Only the console's screen shows the outcome."
	case op.plan.Verify == "sha256":
		t.Verification, t.Message = "sha256Verified", moved+" transferred, read back and compared by SHA-256."
	default:
		t.Verification, t.Message = "remoteListingVerified", moved+" transferred, and checked against the device's listing."
	}
}
