package host

import (
	"context"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/host/sandbox"
	"github.com/patchbay-host/patchbay/registry"
)

// provideServices registers the operations that concern only their caller.
func (h *Host) provideServices() {
	for name, handler := range map[string]registry.Handler{
		"log":           service((*plugin).writeLog),
		"settings.get":  service((*plugin).getSettings),
		"timers.set":    service((*plugin).setTimer),
		"timers.clear":  service((*plugin).clearTimer),
		"call.start":    service((*plugin).startCall),
		"call.complete": service((*plugin).completeCall),
		"stream.emit":   service((*plugin).emitValue),
		"stream.end":    service((*plugin).completeCall),
	} {
		h.registry.ProvidePunctual(name, handler)
	}
}

func service[In, Out any](method func(*plugin, *registry.Call, In) (Out, error)) registry.Handler {
	return registry.Typed(func(ctx context.Context, call *registry.Call, in In) (out Out, err error) {
		p, ok := ctx.Value(pluginKey{}).(*plugin)
		if !ok || ctx.Err() != nil {
			return out, abi.Errorf(abi.OperationUnavailable, "only a running plugin can use this")
		}
		return method(p, call, in)
	})
}

// bridge is patchbay.call: a host operation that the guest waits for.
func (p *plugin) bridge(message abi.Message) (abi.Message, bool) {
	request := registry.Named(message.Name)
	request.Input, request.Body, request.Blocking = message.JSON, message.Body, true
	p.mu.Lock()
	if p.current != nil {
		request.Depth = p.current.depth
	}
	p.mu.Unlock()

	result, err := p.invokeBlocking(request)
	if size := len(result.JSON) + len(result.Body); size > p.env.MessageBytes {
		err = sandbox.TooLarge(abi.InvalidOutput, "result", size, p.env.MessageBytes)
	}
	if err != nil {
		return abi.Message{JSON: registry.MustEncode(abi.AsError(err))}, false
	}
	return abi.Message{JSON: result.JSON, Body: result.Body}, true
}

func (p *plugin) invokeBlocking(request registry.Request) (registry.Result, error) {
	r := p.host.registry
	if !request.ForHost() {
		if err := r.Permit(p.principal, request); abi.CodeOf(err) == abi.PermissionDenied {
			return registry.Result{}, err
		}
		return registry.Result{}, abi.Errorf(abi.PermissionDenied, "plugin %s may not wait for %.200s, which could be waiting for it", p.id, request.Name()).
			Next("call other plugins through call.start")
	}
	if p.isService(request) && len(request.Input) <= inlineInputBytes {
		return p.invoke(p.ctx, request)
	}

	// The budget can shrink during the call, so a deadline alone is not enough.
	ctx, cancel := context.WithTimeout(p.ctx, p.env.Budget.Left())
	defer cancel()
	var result registry.Result
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		result, err = p.invoke(ctx, request)
	}()
	if !p.env.Budget.Wait(done) {
		return registry.Result{}, context.DeadlineExceeded
	}
	return result, err
}

// inlineInputBytes is the most input that is checked on the guest's goroutine,
// where nothing could stop that from running past the deadline.
const inlineInputBytes = 64 << 10

func (p *plugin) isService(request registry.Request) bool {
	op := p.host.registry.Catalogue.Operation(request.Operation)
	return request.ForHost() && op != nil && op.Always
}

func (p *plugin) invoke(ctx context.Context, request registry.Request) (registry.Result, error) {
	result, err := p.host.registry.Invoke(ctx, p.principal, request)
	if request.Operation == "log" && abi.CodeOf(err) == abi.RateLimited {
		p.countDroppedLines(1)
	}
	return result, err
}
