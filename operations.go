package patchbay

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

// Operation is a host operation of the embedder's own. A plugin must list it
// under "uses", and its calls pass the same checks as any other.
type Operation struct {
	Name, Description string
	// Risk is "low", "medium" or "high", which it is if unstated.
	Risk string
	// InputSchema and OutputSchema are JSON Schemas. Empty allows anything.
	InputSchema, OutputSchema string
	// Handle answers a call. Caller is a plugin's id, or "" for the embedder.
	// The output is encoded as JSON. Once ctx ends nobody waits for Handle, and
	// it should change nothing more.
	Handle func(ctx context.Context, caller string, input json.RawMessage) (output any, err error)
}

func (op Operation) entry() (*manifests.HostOperation, error) {
	if op.Handle == nil {
		return nil, errors.New("it needs a Handle")
	}
	input, inputErr := readSchema(cmp.Or(op.InputSchema, "{}"))
	output, outputErr := readSchema(cmp.Or(op.OutputSchema, "{}"))
	return &manifests.HostOperation{
		Name: op.Name, Description: op.Description, Kind: manifests.Once, Effect: "write", Risk: riskOf(op.Risk),
		Callers: []manifests.Caller{manifests.Plugin, manifests.Owner}, Input: input, Output: output,
	}, cmp.Or(inputErr, outputErr)
}

func (op Operation) handler() registry.Handler {
	return registry.Typed(func(ctx context.Context, call *registry.Call, input json.RawMessage) (any, error) {
		return op.Handle(ctx, call.Caller.ID, input)
	})
}

// Invoke calls an operation that answers once: a host's, such as "jobs.list",
// or a plugin's, as "plugin.id/operation". Input is encoded as JSON; nil is {}.
func (h *Host) Invoke(ctx context.Context, operation string, input any) (json.RawMessage, error) {
	request, err := newRequest(operation, input)
	if err != nil {
		return nil, err
	}
	var result registry.Result
	err = h.whileOpen(ctx, func(ctx context.Context) (err error) {
		result, err = h.station.Registry.Invoke(ctx, registry.TheOwner, request)
		return err
	})
	return result.JSON, err
}

// Subscribe calls a stream operation, and hands each value to receive. It
// returns when the stream ends, receive fails, ctx ends or the host closes.
func (h *Host) Subscribe(ctx context.Context, operation string, input any, receive func(json.RawMessage) error) error {
	request, err := newRequest(operation, input)
	if err != nil {
		return err
	}
	var refused error
	err = h.whileOpen(ctx, func(ctx context.Context) error {
		return h.station.Registry.Subscribe(ctx, registry.TheOwner, request, func(value json.RawMessage) error {
			refused = receive(value)
			return refused
		})
	})
	return cmp.Or(refused, err)
}

func newRequest(operation string, input any) (request registry.Request, err error) {
	request = registry.Named(operation)
	request.Input, err = registry.Encode(input)
	return request, err
}
