package plugin

import (
	"unsafe"

	"github.com/patchbay-host/patchbay/abi"
)

// The forms that a hook's function can have, one for each way in which replies
// combine. Plugin.runHook, which is generated, picks among them.

func notify[In any](c *Call, hook func(*Call, In) error) (*abi.Message, error) {
	if hook == nil {
		return nil, errUnhandled(c)
	}
	var in In
	if err := decode(c.message.JSON, &in); err != nil {
		return nil, err
	}
	return nil, hook(c, in)
}

func probe(c *Call, hook func(*Call) error) (*abi.Message, error) {
	if hook == nil {
		return nil, errUnhandled(c)
	}
	if err := hook(c); err != nil {
		return encode(map[string]any{"available": false, "reason": err.Error()})
	}
	return encode(map[string]any{"available": true})
}

func rewrite[In any](c *Call, hook func(*Call, In) (string, error), read func(*Call, string) (In, error)) (*abi.Message, error) {
	if hook == nil {
		return nil, errUnhandled(c)
	}
	// Nothing writes to a message or a reply, so the text needs no copies.
	before := unsafe.String(unsafe.SliceData(c.message.Body), len(c.message.Body))
	in, err := read(c, before)
	if err != nil {
		return nil, err
	}
	after, err := hook(c, in)
	if err != nil || after == before && c.advice == nil {
		return nil, err
	}
	if after != before {
		c.reply.Body = unsafe.Slice(unsafe.StringData(after), len(after))
	}
	if c.advice != nil {
		err = c.advise(after == "" && before != "")
	}
	return &c.reply, err
}

func judge[In, Reply any](c *Call, hook func(*Call, In) (Reply, error), read func(*Call, string) (In, error)) (*abi.Message, error) {
	if hook == nil {
		return nil, errUnhandled(c)
	}
	in, err := read(c, string(c.message.Body))
	if err != nil {
		return nil, err
	}
	reply, err := hook(c, in)
	if err != nil {
		return nil, err
	}
	return encode(reply)
}

// readMembers reads the input of a hook that has no body.
func readMembers[In any](c *Call, _ string) (In, error) {
	var in In
	err := decode(c.message.JSON, &in)
	return in, err
}

// The decisions of a reply to OnToolCall. OnPrompt may only deny.
const (
	Allow = "allow"
	Ask   = "ask"
	Deny  = "deny"
)

// Turn is an instruction, or an answer, on its way through the plugins.
type Turn struct {
	// Text is what the previous plugin left.
	Text string
	// members is decoded only on request, since most hooks need just the text.
	members []byte
}

func readTurn(c *Call, text string) (Turn, error) { return Turn{text, c.message.JSON}, nil }

// AgentID is the assistant that runs the turn.
func (t Turn) AgentID() string { return lazily[struct{ AgentID string }](t.members).AgentID }

// Job is the turn's job as it is stored.
func (t Turn) Job() Job { return lazily[struct{ Job Job }](t.members).Job }
