package mtp

import (
	"context"
	"errors"
	"time"
)

var errSilent = errors.New("the device stopped answering")

// watchdog ends a USB transfer that takes too long. It keeps its context and
// timer for the next, since making them costs a third of a small transfer.
type watchdog struct {
	parent, ctx context.Context
	cancel      context.CancelCauseFunc
	timer       *time.Timer
}

func (w *watchdog) run(parent context.Context, patience time.Duration, transfer func(context.Context) error) error {
	if parent.Err() != nil {
		return context.Cause(parent)
	}
	if w.parent == parent {
		w.timer.Reset(patience)
	} else {
		w.renew(parent, patience)
	}
	err := transfer(w.ctx)
	if !w.timer.Stop() { // it has fired, or is about to
		w.parent = nil
	}
	if err != nil && w.ctx.Err() != nil {
		return context.Cause(w.ctx)
	}
	return err
}

func (w *watchdog) renew(parent context.Context, patience time.Duration) {
	if w.cancel != nil {
		w.cancel(nil)
	}
	ctx, cancel := context.WithCancelCause(parent)
	*w = watchdog{parent, ctx, cancel, time.AfterFunc(patience, func() { cancel(errSilent) })}
}
