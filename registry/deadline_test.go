package registry_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
	"go.uber.org/goleak"
)

func TestCheckingASchemaEndsByTheDeadline(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	long := json.RawMessage(`{"text": "` + strings.Repeat("a", 2<<20) + `"}`)
	slow := &manifests.Schema{}
	if err := json.Unmarshal([]byte(`{"properties": {"text": {"pattern": "[\\w .]{1,1000}@example\\.com"}}}`), slow); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		op   manifests.Operation
		says string
	}{
		{manifests.Operation{Kind: manifests.Once, InputSchema: slow}, "checking the input of op"},
		{manifests.Operation{Kind: manifests.Once, OutputSchema: slow}, "in time"},
		{manifests.Operation{Kind: manifests.Stream, OutputSchema: slow}, "in time"},
	} {
		r := newRegistry(t)
		c.op.TimeoutMs = new(int64(300))
		offer(t, r, r.Desktop(), c.op, func(_ context.Context, call *registry.Call) (registry.Result, error) {
			if call.Emit != nil {
				return registry.Result{}, call.Emit(long)
			}
			return registry.Result{JSON: long}, nil
		})
		request := registry.Request{Plugin: "p", Operation: "op", Input: long}
		var err error
		if c.op.Kind == manifests.Stream {
			err = r.Subscribe(t.Context(), registry.TheOwner, request, func(json.RawMessage) error { return nil })
		} else {
			_, err = r.Invoke(t.Context(), registry.TheOwner, request)
		}
		if abi.CodeOf(err) != abi.Timeout || !strings.Contains(err.Error(), c.says) {
			t.Errorf("got %v, want %s", err, c.says)
		}
	}
}
