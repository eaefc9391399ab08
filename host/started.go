package host

import (
	"encoding/json"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/host/sandbox"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/registry"
)

// call.start, with which a guest does slow work without holding its instance.

type startInput struct {
	Name  string
	Input json.RawMessage
}

type ticket struct {
	Ticket int64 `json:"ticket"`
}

func (in *instance) startCall(outer *registry.Call, input startInput) (ticket, error) {
	p, r := in.plugin, in.plugin.host.registry
	request := registry.Named(input.Name)
	request.Input, request.Body, request.Depth = input.Input, outer.Body, outer.Depth
	err := r.Permit(p.principal, request)
	if abi.CodeOf(err) == abi.PermissionDenied { // anything else arrives as onResult
		return ticket{}, err
	}
	if !request.ForHost() {
		if request.Depth, err = r.Deeper(outer.Depth); err != nil {
			return ticket{}, err
		}
	}
	if limit := p.host.limits.StartedCalls; in.started.Add(1) > int64(limit) {
		in.started.Add(-1)
		return ticket{}, abi.Errorf(abi.RateLimited, "plugin %s has %d calls under way", p.id, limit).Next("wait for onResult")
	}

	id, idle := p.calls.nextID(), r.Busy()
	running := p.tasks.start(func() {
		defer idle()
		result, err := in.invoke(in.ctx, request)
		p.courier.post(in.resultOf(id, result, err, outer.Depth))
	})
	if !running {
		idle()
	}
	return ticket{id}, nil
}

func (in *instance) resultOf(id int64, result registry.Result, err error, depth int) *delivery {
	const envelopeBytes = 128
	if size, limit := len(result.JSON)+len(result.Body)+envelopeBytes, in.plugin.messageBytes; size > limit {
		result, err = registry.Result{}, sandbox.TooLarge(abi.InvalidOutput, "result", size, limit)
	}
	d := newWakeUp(in, topics.OnResult[*abi.Error]{Ticket: id, Result: result.JSON, Error: abi.AsError(err)}, depth)
	d.body = result.Body
	return d
}
