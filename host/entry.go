package host

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"strconv"
	"unicode/utf8"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/host/sandbox"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/manifests"
)

// keptScratchBytes is the largest message buffer that outlives its entry.
const keptScratchBytes = 64 << 10

// enter runs one entry of the guest, and reports whether c has finished. It
// takes over the token from its caller.
func (p *plugin) enter(c *call) (finished bool) {
	message, ok := p.begin(c)
	if !ok {
		p.release()
		return true
	}
	answer, err := p.guest.Deliver(message)
	p.flushOutput()
	if cap(p.scratch) > keptScratchBytes {
		p.scratch = nil
	}
	if err != nil {
		p.fail(c, err)
		return true
	}

	var o outcome
	if answer.Status != abi.Pending {
		o = p.interpret(c, answer)
	}
	p.mu.Lock()
	p.current = nil
	switch {
	case c.completed != nil:
		o = *c.completed
		fallthrough
	case answer.Status != abi.Pending:
		p.finish(c, o)
		p.health.answered(c)
	case !c.finished && len(p.pending) < p.host.limits.PendingCalls:
		c.pending, p.pending[c.id] = true, c
	case !c.finished:
		p.finish(c, outcome{err: abi.Errorf(abi.RateLimited, "plugin %s has %d calls pending already", p.id, len(p.pending))})
		fallthrough
	case c.outcome.err != nil: // its caller left during the entry
		p.tellCancelled(c)
	}
	finished = c.finished
	p.mu.Unlock()
	p.release()
	return finished
}

// begin starts the guest's clock and returns the message, or finishes c.
func (p *plugin) begin(c *call) (abi.Message, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if c.id == 0 {
		c.id = p.nextID()
	}
	message := c.message
	p.scratch = strconv.AppendInt(append(p.scratch[:0], `{"callId":`...), c.id, 10)
	if members := bytes.TrimPrefix(message.JSON, []byte("{")); len(members) > 1 {
		p.scratch = append(append(p.scratch, ','), members...)
	} else {
		p.scratch = append(p.scratch, '}')
	}
	message.JSON = p.scratch

	switch {
	case p.ctx.Err() != nil:
		p.finish(c, skip(p.errStopped()))
	case p.guest == nil:
		p.finish(c, skip(p.errUnavailable(p.health.suspended)))
	case message.Size() > p.env.MessageBytes:
		p.finish(c, outcome{err: sandbox.TooLarge(abi.InvalidInput, "message", message.Size(), p.env.MessageBytes)})
	}
	if c.finished {
		return message, false
	}
	p.current = c
	p.env.Budget.Reset(c.budget)
	return message, true
}

// nextID numbers calls, timers and tickets alike. The caller holds p.mu.
func (p *plugin) nextID() int64 {
	p.lastID++
	return p.lastID
}

// fail ends c after the guest trapped, exited or was killed. Its caller moves
// on at once, while the guest is replaced in the background.
func (p *plugin) fail(c *call, cause error) {
	overran := errors.Is(cause, sandbox.ErrOverrun)
	failure := abi.Errorf(abi.ProviderFailed, "%v", cause)
	if overran {
		failure = abi.Errorf(abi.Timeout, "cut off after %d ms: %v", c.budget.Milliseconds(), cause)
	}
	done := p.host.registry.Busy()

	p.mu.Lock()
	if p.current = nil; p.ctx.Err() != nil {
		failure = p.errStopped()
	}
	// A crash in a wake-up counts too: onConnect may set the same timer again.
	suspended := (overran || c.kind == wakeUpCall) && p.overran(c)
	p.finish(c, outcome{err: failure})
	p.forgetInstance(cause)
	reconnect := c.message.Name != abi.OnConnect // or it would fail for ever
	replacing := p.spawn(func() {
		defer done()
		if suspended {
			p.announceSuspension()
		}
		p.replaceGuest(reconnect)
	})
	p.mu.Unlock()
	if !replacing {
		done()
		p.release()
	}
}

// interpret checks an answer, and copies it out of the guest's buffer.
func (p *plugin) interpret(c *call, answer sandbox.Answer) outcome {
	invalid := func(format string, args ...any) outcome {
		return outcome{err: abi.Errorf(abi.InvalidOutput, format, args...)}
	}
	switch {
	case answer.Status > abi.Failed:
		return invalid("the guest returned status %d; return 0, 1 or 2", answer.Status)
	case answer.Oversize > 0:
		return outcome{err: sandbox.TooLarge(abi.InvalidOutput, "reply", answer.Oversize, p.env.MessageBytes)}
	case len(answer.JSON) > p.host.limits.HookReplyBytes && (c.kind != operationCall || answer.Status == abi.Failed):
		// Reading it would take the caller's time, outside any budget.
		return invalid("the reply's JSON has %d bytes; keep it to %d", len(answer.JSON), p.host.limits.HookReplyBytes)
	case !utf8.Valid(answer.JSON), c.kind != operationCall && !utf8.Valid(answer.Body):
		return invalid("the reply is not UTF-8")
	case answer.Status == abi.Failed:
		return outcome{err: p.guestError(answer.JSON)}
	}
	if len(answer.JSON) > 0 && c.kind != operationCall { // the registry checks those
		if err := manifests.CheckJSON(answer.JSON, p.host.limits.JSONDepth); err != nil {
			return invalid("the reply is not JSON: %v", err)
		}
	}
	o := outcome{replied: answer.Replied, body: string(answer.Body)}
	if len(answer.JSON) > 0 {
		o.json = bytes.Clone(answer.JSON)
	}
	return o
}

// guestError makes what it can of a guest's own account of a failure.
func (p *plugin) guestError(reply []byte) *abi.Error {
	var told abi.Error
	decoder := json.NewDecoder(bytes.NewReader(reply))
	decoder.UseNumber()
	if decoder.Decode(&told) != nil {
		told = abi.Error{Message: string(reply)}
	}
	limit := p.host.limits.LogLineBytes
	if len(reply) > limit {
		told.Details = nil
	}
	told.Code = cmp.Or(abi.Code(text.CutBytes(text.Line(string(told.Code)), 64)), abi.ProviderFailed)
	told.Message = cmp.Or(text.CutBytes(told.Message, limit), "the plugin failed without saying why")
	told.NextAction = text.CutBytes(told.NextAction, limit)
	return &told
}
