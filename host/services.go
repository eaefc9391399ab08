package host

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/host/sandbox"
	"github.com/patchbay-host/patchbay/registry"
)

const logOperation = "log"

// services are the operations that concern only their caller. None waits for anything.
func services() map[string]registry.Handler {
	return map[string]registry.Handler{
		logOperation:    service(pluginKey{}, (*plugin).writeLog),
		"settings.get":  service(pluginKey{}, (*plugin).getSettings),
		"call.complete": service(pluginKey{}, (*plugin).completeCall),
		"stream.end":    service(pluginKey{}, (*plugin).completeCall),
		"stream.emit":   service(pluginKey{}, (*plugin).emitValue),
		"call.start":    service(instanceKey{}, (*instance).startCall),
		"timers.set":    service(instanceKey{}, (*instance).setTimer),
		"timers.clear":  service(instanceKey{}, (*instance).clearTimer),
	}
}

// service calls a method of whatever the call's context holds under key.
func service[Caller, In, Out any](key any, method func(Caller, *registry.Call, In) (Out, error)) registry.Handler {
	return registry.Typed(func(ctx context.Context, call *registry.Call, in In) (out Out, err error) {
		caller, ok := ctx.Value(key).(Caller)
		if !ok || ctx.Err() != nil {
			return out, errNotRunning()
		}
		return method(caller, call, in)
	})
}

func errNotRunning() error {
	return abi.Errorf(abi.OperationUnavailable, "only a running plugin can use this")
}

type logInput struct {
	Level string `json:"level"`
	Text  string `json:"text"`
}

func (p *plugin) writeLog(_ *registry.Call, in logInput) (registry.None, error) {
	p.reporter.log(cmp.Or(in.Level, "info"), in.Text)
	return registry.None{}, nil
}

type completion struct {
	CallID int64
	Reply  json.RawMessage
	Error  json.RawMessage
}

func (p *plugin) completeCall(request *registry.Call, in completion) (registry.None, error) {
	c, err := p.calls.find(in.CallID)
	if err != nil {
		return registry.None{}, err
	}
	answer := sandbox.Answer{Replied: in.Reply != nil || len(request.Body) > 0, JSON: in.Reply, Body: request.Body}
	if in.Error != nil {
		answer.Status, answer.JSON = abi.Failed, in.Error
	}
	if p.calls.complete(c, p.interpret(c, answer)) {
		p.health.countAnswer(c)
	}
	return registry.None{}, nil
}

type emission struct {
	CallID int64
	Value  json.RawMessage
}

type emitted struct {
	Yield bool `json:"yield,omitempty"`
}

func (p *plugin) emitValue(request *registry.Call, in emission) (emitted, error) {
	c, err := p.calls.find(in.CallID)
	switch {
	case err != nil:
		return emitted{}, err
	case c.backlog == nil:
		return emitted{}, abi.Errorf(abi.InvalidInput, "call %d is not a stream", in.CallID).Next("finish it with call.complete")
	case p.calls.emit(c, in.Value, p.messageBytes):
		return emitted{Yield: request.Blocking && p.calls.ranFor() > p.host.limits.Slice}, nil
	}
	stalled := abi.Errorf(abi.Cancelled, "the reader fell more than %d bytes behind the stream", p.messageBytes)
	p.abandon(c, stalled)
	return emitted{}, stalled
}
