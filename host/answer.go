package host

import (
	"bytes"
	"cmp"
	"encoding/json"
	"unicode/utf8"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/host/sandbox"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/manifests"
)

// interpret checks an answer, and copies it out of the guest's buffer.
func (p *plugin) interpret(c *call, answer sandbox.Answer) outcome {
	limits := p.host.limits
	invalid := func(format string, args ...any) outcome {
		return outcome{err: abi.Errorf(abi.InvalidOutput, format, args...)}
	}
	switch {
	case answer.Status > abi.Failed:
		return invalid("the guest returned status %d; return 0, 1 or 2", answer.Status)
	case answer.Oversize > 0:
		return outcome{err: sandbox.TooLarge(abi.InvalidOutput, "reply", answer.Oversize, p.messageBytes)}
	case len(answer.JSON) > limits.HookReplyBytes && (c.kind != operationCall || answer.Status == abi.Failed):
		// Reading it would take the caller's time, outside any budget.
		return invalid("the reply's JSON has %d bytes; keep it to %d", len(answer.JSON), limits.HookReplyBytes)
	case !utf8.Valid(answer.JSON), c.kind != operationCall && !utf8.Valid(answer.Body):
		return invalid("the reply is not UTF-8")
	case answer.Status == abi.Failed:
		return outcome{err: p.guestError(answer.JSON)}
	}
	if len(answer.JSON) > 0 && c.kind != operationCall { // the registry checks those
		if err := manifests.CheckJSON(answer.JSON, limits.JSONDepth); err != nil {
			return invalid("the reply is not JSON: %v", err)
		}
	}
	o := outcome{replied: answer.Replied, body: string(answer.Body), providedText: c.providedText}
	if !o.replied && c.providedText != nil {
		o.replied, o.body = true, *c.providedText
	}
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
	if len(reply) > p.host.limits.LogLineBytes {
		told.Details = nil
	}
	told.Code = cmp.Or(abi.Code(text.CutBytes(text.Line(string(told.Code)), 64)), abi.ProviderFailed)
	told.Message = cmp.Or(p.reporter.cut(told.Message), "the plugin failed without saying why")
	told.NextAction = p.reporter.cut(told.NextAction)
	return &told
}
