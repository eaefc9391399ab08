package host

import (
	"context"
	"encoding/json"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/host/sandbox"
	"github.com/patchbay-host/patchbay/registry"
)

// The services with which a guest does slow work without holding its instance.

type startInput struct {
	Name  string
	Input json.RawMessage
}

type ticket struct {
	Ticket int64           `json:"ticket"`
	Result json.RawMessage `json:"result,omitempty"`
	Error  *abi.Error      `json:"error,omitempty"`
}

func (p *plugin) startCall(outer *registry.Call, in startInput) (ticket, error) {
	r, request := p.host.registry, registry.Named(in.Name)
	request.Input, request.Body, request.Depth = in.Input, outer.Body, outer.Depth
	err := r.Permit(p.principal, request)
	if abi.CodeOf(err) == abi.PermissionDenied { // anything else arrives as onResult
		return ticket{}, err
	}
	if !request.ForHost() {
		if request.Depth, err = r.Deeper(outer.Depth); err != nil {
			return ticket{}, err
		}
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	if p.started >= p.host.limits.StartedCalls {
		return ticket{}, abi.Errorf(abi.RateLimited, "plugin %s has %d calls under way", p.id, p.started).Next("wait for onResult")
	}
	issued, instance, done := ticket{Ticket: p.nextID()}, p.instance, r.Busy()
	p.started++
	if !p.spawn(func() {
		defer done()
		result, err := p.invoke(instance, request)
		p.deliverResult(instance, issued, result, err, outer.Depth)
	}) {
		done()
	}
	return issued, nil
}

func (p *plugin) deliverResult(instance context.Context, t ticket, result registry.Result, err error, depth int) {
	const envelopeBytes = 128
	if size := len(result.JSON) + len(result.Body) + envelopeBytes; size > p.env.MessageBytes {
		result, err = registry.Result{}, sandbox.TooLarge(abi.InvalidOutput, "result", size, p.env.MessageBytes)
	}
	t.Result, t.Error = result.JSON, abi.AsError(err)
	event := registry.Event{Topic: abi.OnResult, JSON: registry.MustEncode(t), Depth: depth}
	p.mu.Lock()
	defer p.mu.Unlock()
	if instance.Err() == nil {
		p.enqueue(&delivery{Event: event, wakeUp: true, body: result.Body, proceed: func() bool {
			p.started--
			return true
		}})
	}
}

// open returns the call that a guest refers to. The caller holds p.mu.
func (p *plugin) open(id int64) (*call, error) {
	c := p.pending[id]
	if c == nil && p.current != nil && p.current.id == id {
		c = p.current
	}
	if c == nil || c.finished || c.completed != nil {
		return nil, abi.Errorf(abi.Cancelled, "call %d is not pending: it has finished, or its caller has left", id)
	}
	return c, nil
}

type completion struct {
	CallID int64
	Reply  json.RawMessage
	Error  json.RawMessage
}

func (p *plugin) completeCall(request *registry.Call, in completion) (registry.None, error) {
	answer := sandbox.Answer{Replied: in.Reply != nil || len(request.Body) > 0, JSON: in.Reply, Body: request.Body}
	if in.Error != nil {
		answer.Status, answer.JSON = abi.Failed, in.Error
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	c, err := p.open(in.CallID)
	switch {
	case err != nil:
	case c == p.current:
		c.completed = new(p.interpret(c, answer))
	default:
		p.finish(c, p.interpret(c, answer))
		p.health.answered(c)
	}
	return registry.None{}, err
}

type emission struct {
	CallID int64
	Value  json.RawMessage
}

func (p *plugin) emitValue(_ *registry.Call, in emission) (registry.None, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c, err := p.open(in.CallID)
	switch {
	case err != nil:
	case c.backlog == nil:
		err = abi.Errorf(abi.InvalidInput, "call %d is not a stream", in.CallID).Next("finish it with call.complete")
	case c.backlog.add(in.Value, p.env.MessageBytes):
		c.signal()
	default:
		stalled := abi.Errorf(abi.Cancelled, "the reader fell more than %d bytes behind the stream", p.env.MessageBytes)
		if p.finish(c, outcome{err: stalled}); c.pending {
			p.tellCancelled(c)
		}
		err = stalled
	}
	return registry.None{}, err
}
