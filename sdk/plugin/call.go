package plugin

import (
	"github.com/patchbay-host/patchbay/abi"
)

// Call is one hook or operation in progress, with the plugin's [Bridge].
type Call struct {
	*Bridge
	message abi.Message
	reply   abi.Message // here, so that a turn's reply needs no allocation
	pending bool
	advice  *advice // nil unless OnToolResult has given some
}

// Caller is whoever called an operation.
type Caller struct {
	// Kind is "plugin", "client" or "owner".
	Kind string `json:"kind"`
	ID   string `json:"id"`
}

// Caller returns who called the operation. It is empty for a hook.
func (c *Call) Caller() Caller { return lazily[struct{ Caller Caller }](c.message.JSON).Caller }

// Decode reads the message's JSON into to. It is for the members of an embedder's
// hook that its schema does not name.
func (c *Call) Decode(to any) error { return decode(c.message.JSON, to) }

// Later leaves the call open when its function returns without an error, which
// frees the plugin for other calls. A timer or a result must then finish it
// before the caller's deadline.
func (c *Call) Later() *Pending {
	c.pending = true
	return &Pending{c.Bridge, lazily[struct{ CallID int64 }](c.message.JSON).CallID}
}

// Pending is a call that is still to be finished. Its methods fail with
// [abi.Cancelled] once the caller has left.
type Pending struct {
	bridge *Bridge
	id     int64
}

// OnCancel runs f if the caller leaves before the call is finished.
func (p *Pending) OnCancel(f func()) {
	p.bridge.callbacks.set(abi.OnCancel, p.id, func(abi.Message) error {
		f()
		return nil
	})
}

// Complete finishes an operation with its output, a verdict with its reply, or
// another hook with nil.
func (p *Pending) Complete(output any) error { return p.finish("call.complete", "reply", output, nil) }

// Rewrite finishes a hook that rewrites, with a new text.
func (p *Pending) Rewrite(text string) error {
	return p.finish("call.complete", "reply", struct{}{}, []byte(text))
}

// Fail finishes the call with an error.
func (p *Pending) Fail(err error) error {
	return p.finish("call.complete", "error", abi.AsError(err), nil)
}

func (p *Pending) finish(operation, key string, value any, body []byte) error {
	input := map[string]any{"callId": p.id}
	if value != nil {
		input[key] = value
	}
	err := p.bridge.invoke(operation, input, body, nil)
	if err == nil {
		p.bridge.callbacks.set(abi.OnCancel, p.id, nil)
	}
	return err
}

// Operation answers one of the manifest's operations. [Once] and [Stream] make one.
type Operation struct {
	answer func(*Call) (*abi.Message, error)
}

// Once returns an operation that answers with what f returns.
func Once[In, Out any](f func(*Call, In) (Out, error)) Operation {
	return Operation{func(c *Call) (*abi.Message, error) {
		var members struct{ Input In }
		if err := decode(c.message.JSON, &members); err != nil {
			return nil, abi.Errorf(abi.InvalidInput, "%v", err)
		}
		out, err := f(c, members.Input)
		if err != nil {
			return nil, err
		}
		return encode(out)
	}}
}

// Stream returns an operation whose stream stays open after f returns, until
// it is ended or its reader leaves.
func Stream[In, Out any](f func(*Call, In, *Emitter[Out]) error) Operation {
	return Once(func(c *Call, in In) (struct{}, error) { return struct{}{}, f(c, in, &Emitter[Out]{c.Later()}) })
}

// Emitter is the writing end of a stream.
type Emitter[Out any] struct{ pending *Pending }

// Emit sends the next value.
func (e *Emitter[Out]) Emit(value Out) error {
	return e.pending.bridge.Invoke("stream.emit", map[string]any{"callId": e.pending.id, "value": value}, nil)
}

// End ends the stream, with an error if err is not nil.
func (e *Emitter[Out]) End(err error) error {
	if err != nil {
		return e.pending.Fail(err)
	}
	return e.pending.finish("stream.end", "", nil, nil)
}

// OnCancel runs f if the reader leaves before the end.
func (e *Emitter[Out]) OnCancel(f func()) { e.pending.OnCancel(f) }
