package authorcmd

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

// callResult is the outcome of --call.
type callResult struct {
	Operation string            `json:"operation"`
	Output    json.RawMessage   `json:"output,omitempty"`
	Events    []json.RawMessage `json:"events,omitempty"`
	Error     *abi.Error        `json:"error,omitempty"`
}

func (t *trial) callAndWait(ctx context.Context) error {
	if t.call == "" {
		pause(ctx, t.wait)
		return nil
	}
	request, kind := t.host.Resolve(t.call, json.RawMessage(t.input))
	t.result = &callResult{Operation: request.Name()}
	if kind != manifests.Stream {
		result, err := t.host.Registry.Invoke(ctx, registry.TheOwner, request)
		t.result.Output = result.JSON
		t.result.Error = abi.AsError(err)
		pause(ctx, t.wait)
		return nil
	}
	// A stream is read until it ends, or for as long as the run waits.
	listening, cancel := context.WithTimeout(ctx, cmp.Or(t.wait, program.Catalogue().Bounds().OperationTimeout))
	defer cancel()
	err := t.host.Registry.Subscribe(listening, registry.TheOwner, request, func(value json.RawMessage) error {
		t.result.Events = append(t.result.Events, value)
		return nil
	})
	if listening.Err() == nil {
		t.result.Error = abi.AsError(err)
	}
	return nil
}

func (t *trial) printResult() {
	if t.result == nil {
		return
	}
	out := t.cmd.OutOrStdout()
	fmt.Fprintf(out, "Call %s\n", text.Line(t.result.Operation))
	for _, value := range append(t.result.Events, t.result.Output) {
		if value != nil {
			fmt.Fprintf(out, "  %s\n", cmdio.Indented(string(value), "  "))
		}
	}
	if t.result.Error != nil {
		fmt.Fprintf(out, "  %s\n", cmdio.Indented(t.result.Error.Error(), "  "))
	}
}
