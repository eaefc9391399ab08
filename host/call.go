package host

import (
	"context"
	"errors"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/registry"
)

// call is one message to a guest, from when it is sent until it is answered.
//
// It runs on two clocks. Its caller waits until a deadline of its own, time in
// the queue included. The guest is killed only if one entry outruns budget, so
// a plugin is never punished for having been kept waiting.
type call struct {
	message abi.Message // its JSON is an object that lacks only callId
	kind    callKind
	budget  time.Duration
	depth   int
	began   time.Time

	// The plugin's mutex guards the rest.
	id       int64
	pending  bool
	finished bool
	outcome  outcome
	// completed is from a call.complete during its own entry. It counts only if
	// that entry then returns.
	completed *outcome
	changed   chan struct{} // nil until someone waits; signals the end, or a value
	backlog   *backlog      // nil unless a stream
}

type callKind byte

const (
	turnCall callKind = iota
	eventCall
	wakeUpCall
	operationCall
)

// outcome is a guest's final answer, or the reason why there is none.
type outcome struct {
	replied bool
	json    []byte
	body    string
	err     *abi.Error
	skipped bool // the guest never saw the call
}

func skip(err *abi.Error) outcome { return outcome{err: err, skipped: true} }

// finish settles c, unless it is settled. The caller holds p.mu.
func (p *plugin) finish(c *call, o outcome) {
	if c.finished {
		return
	}
	c.finished, c.outcome = true, o
	delete(p.pending, c.id)
	c.signal()
}

// awaited tells the caller whether c was ever out of its own hands.
func (c *call) awaited() bool { return c.changed != nil }

func (c *call) signal() {
	select {
	case c.changed <- struct{}{}:
	default:
	}
}

// takeOff counts c as in flight on the newest version of the plugin, unless
// there is a reason why that cannot answer.
func (p *plugin) takeOff(c *call) (*plugin, string) {
	p.mu.Lock()
	successor, reason := p.successor, p.health.unavailable()
	if c.kind == turnCall && !p.hooks[c.message.Name] { // the turn chose it by an older version
		reason = "it no longer has this hook"
	}
	if successor == nil && reason == "" && c.backlog == nil {
		p.inFlight++
	}
	p.mu.Unlock()
	if successor != nil {
		return successor.takeOff(c)
	}
	return p, reason
}

// ask makes a call for which someone waits: a turn hook or an operation.
func (p *plugin) ask(ctx context.Context, c *call, emit func([]byte) error) outcome {
	c.began = time.Now()
	p, reason := p.takeOff(c)
	if reason != "" {
		return skip(p.errUnavailable(reason))
	}
	if c.backlog == nil { // a stream may never end, so no successor waits for one
		defer p.land()
	}

	entered := false
	if c.kind == turnCall {
		// On a free instance both clocks start together, so the hook can run
		// on this goroutine and still return by the caller's deadline.
		select {
		case p.token <- struct{}{}:
			if p.enter(c) {
				return c.outcome
			}
			entered = true
		default:
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, c.began.Add(c.budget))
		defer cancel()
	}
	if !entered {
		if !p.acquire(ctx) {
			return p.neverEntered(ctx)
		}
		p.enterApart(c)
	}
	return p.await(ctx, c, emit)
}

// enterApart enters on another goroutine, so that the caller can leave meanwhile.
func (p *plugin) enterApart(c *call) { p.host.entries.Go(func() { p.enter(c) }) }

func (p *plugin) neverEntered(ctx context.Context) outcome {
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return outcome{err: abi.Errorf(abi.Timeout, "plugin %s was busy with another call until the deadline", p.id)}
	case ctx.Err() != nil:
		return skip(abi.AsError(ctx.Err()))
	}
	return skip(p.errStopped())
}

// await waits for c to finish, passing on a stream's values meanwhile.
func (p *plugin) await(ctx context.Context, c *call, emit func([]byte) error) outcome {
	for {
		p.mu.Lock()
		if c.changed == nil {
			c.changed = make(chan struct{}, 1)
		}
		values, finished := c.backlog.take(), c.finished
		p.mu.Unlock()
		for _, value := range values {
			if err := emit(value); err != nil {
				return p.abandon(c, err)
			}
		}
		if finished {
			return c.outcome
		}
		select {
		case <-c.changed:
		case <-ctx.Done():
			return p.abandon(c, ctx.Err())
		}
	}
}

// abandon is the caller leaving: whatever the guest answers later is ignored.
func (p *plugin) abandon(c *call, cause error) outcome {
	o := outcome{err: abi.AsError(cause)}
	timedOut := errors.Is(cause, context.DeadlineExceeded)
	if timedOut {
		o.err = abi.Errorf(abi.Timeout, "plugin %s did not answer %s by the deadline", p.id, c.message.Name)
	}
	p.mu.Lock()
	waitedInVain, suspended := c.pending && !c.finished, false
	p.finish(c, o)
	if p.current == c {
		p.env.Budget.Shorten(p.host.hookBudget)
	}
	if waitedInVain {
		p.tellCancelled(c)
		// A hook that never completes holds up each turn like one that spins.
		suspended = timedOut && c.kind == turnCall && p.overran(c)
	}
	p.mu.Unlock()
	if suspended {
		p.announceSuspension()
	}
	return o
}

// tellCancelled lets the guest free what it kept for c. The caller holds p.mu.
func (p *plugin) tellCancelled(c *call) {
	if c.message.Name == abi.OnCancel { // or a guest that leaves everything pending would never rest
		return
	}
	p.enqueue(&delivery{Event: registry.Event{Topic: abi.OnCancel, Depth: c.depth}, wakeUp: true, callID: c.id})
}

// report describes a finished call, and tells the observer and the log.
func (p *plugin) report(c *call, o outcome, rewrote bool) registry.HookRun {
	run := registry.HookRun{
		Plugin: p.id, Hook: c.message.Name, Outcome: registry.OK,
		Ms: float64(time.Since(c.began).Microseconds()) / 1000,
	}
	switch {
	case o.skipped:
		run.Outcome, run.Error = registry.Skipped, o.err.Message
	case o.err != nil:
		run.Outcome, run.Error = registry.Failed, describe(o.err)
		if o.err.Code == abi.Timeout {
			run.Outcome = registry.TimedOut
		}
		if c.kind != operationCall { // whose caller gets the error
			p.log("error", c.message.Name+": "+run.Error)
		}
	case rewrote:
		run.Outcome, run.Text = registry.Rewrote, o.body
	}
	if observe := p.host.config.OnHook; observe != nil {
		observe(run)
	}
	return run
}

// describe leaves out the codes that a run's outcome already tells.
func describe(err *abi.Error) string {
	if (err.Code == abi.ProviderFailed || err.Code == abi.Timeout) && err.NextAction == "" {
		return err.Message
	}
	return err.Error()
}
