package host

import (
	"bytes"
	"context"
	"encoding/json"
	"strconv"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

// offering presents the plugin's operations to the registry.
func (p *plugin) offering() *registry.Offer {
	m := p.manifest
	offer := &registry.Offer{ID: m.ID, Name: m.Name, Version: m.Version, Description: m.Description, Unavailable: p.unavailable}
	for _, op := range m.Operations {
		handler := p.answeredByGuest(op)
		if op.Binding != nil {
			handler = p.answeredByHost(op)
		}
		offer.Operations = append(offer.Operations, &registry.Operation{Operation: op, Handler: handler, Punctual: true})
	}
	return offer
}

func (p *plugin) answeredByGuest(op manifests.Operation) registry.Handler {
	name, budget := abi.OperationPrefix+op.ID, p.host.registry.Limits.OperationBudget
	if timeout := op.Timeout(); timeout > 0 {
		budget = min(budget, timeout)
	}
	return func(ctx context.Context, request *registry.Call) (registry.Result, error) {
		c := &call{
			message: abi.Message{Name: name, JSON: operationMembers(ctx, request), Body: request.Body},
			kind:    operationCall, budget: budget, depth: request.Depth,
		}
		if op.Kind == manifests.Stream {
			c.backlog = &backlog{}
		}
		o := p.ask(ctx, c, func(value []byte) error { return request.Emit(value) })
		if p.report(c, o, false); o.err != nil {
			return registry.Result{}, o.err
		}
		return registry.Result{JSON: o.json, Body: []byte(o.body)}, nil
	}
}

// operationMembers writes the JSON by hand, which is cheaper than reflection.
func operationMembers(ctx context.Context, request *registry.Call) []byte {
	var left int64
	if deadline, ok := ctx.Deadline(); ok {
		left = max(time.Until(deadline).Milliseconds(), 1)
	}
	members := make([]byte, 0, 96+len(request.Input))
	members = registry.AppendString(append(members, `{"caller":{"kind":`...), string(request.Caller.Kind))
	members = registry.AppendString(append(members, `,"id":`...), request.Caller.ID)
	members = strconv.AppendInt(append(members, `},"deadlineMs":`...), left, 10)
	whole := bytes.NewBuffer(append(members, `,"input":`...))
	_ = json.Compact(whole, request.Input) // the registry has checked it
	return append(whole.Bytes(), '}')
}

// answeredByHost runs a binding, under the plugin's grants whoever calls it.
func (p *plugin) answeredByHost(op manifests.Operation) registry.Handler {
	return func(ctx context.Context, outer *registry.Call) (result registry.Result, err error) {
		c := &call{message: abi.Message{Name: abi.OperationPrefix + op.ID}, kind: operationCall, began: time.Now()}
		ctx, cancel := context.WithCancel(context.WithValue(ctx, pluginKey{}, p))
		defer cancel()
		defer context.AfterFunc(p.ctx, cancel)()
		request := registry.Request{Operation: op.Binding.Name, Input: outer.Input, Body: outer.Body, Depth: outer.Depth}
		if outer.Emit != nil {
			err = p.host.registry.Subscribe(ctx, p.principal, request, outer.Emit)
		} else {
			result, err = p.host.registry.Invoke(ctx, p.principal, request)
		}
		p.report(c, outcome{err: abi.AsError(err)}, false)
		return result, err
	}
}

// backlog is the values of a stream that its reader has yet to take, so that a
// guest never waits for a reader.
type backlog struct {
	values [][]byte
	bytes  int
}

// valueOverhead makes small values count against a backlog too.
const valueOverhead = 64

func (b *backlog) add(value []byte, limit int) bool {
	if len(b.values) > 0 && b.bytes+len(value) > limit {
		return false
	}
	b.values, b.bytes = append(b.values, value), b.bytes+len(value)+valueOverhead
	return true
}

func (b *backlog) take() [][]byte {
	if b == nil {
		return nil
	}
	values := b.values
	*b = backlog{}
	return values
}
