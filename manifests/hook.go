package manifests

import "fmt"

// Hook is a message that the host sends to guests. Its entry is all that the
// host and the SDKs know of it: what it gets, what it may reply, and what
// becomes of the replies.
type Hook struct {
	Name        string  `json:"name"`
	Description string  `json:"description"`
	Risk        Risk    `json:"risk"`
	Input       *Schema `json:"input"`
	Reply       *Schema `json:"reply,omitempty"`
	// Body names what the message's body carries, if anything.
	Body string `json:"body,omitempty"`
	// Combine is empty for a hook whose replies are ignored.
	Combine Combine `json:"combine,omitempty"`
	// Implicit hooks need no declaration.
	Implicit bool `json:"implicit,omitempty"`
}

// Combine is what the host makes of the replies to a hook.
type Combine string

// The ways to combine.
const (
	// Rewrite passes the body, a text, through the plugins in order. Each reply
	// replaces it. It is the default for a declared hook with a body. If the
	// hook has a Reply, each plugin may give advice as well.
	Rewrite Combine = "rewrite"
	// Verdict asks the plugins in order for a decision, of which the strictest
	// stands. A reply may also change the input, or add context.
	Verdict Combine = "verdict"
	// Advice asks the plugins in order, and keeps what each has to tell a model.
	// It stops nothing, so a required plugin that fails is only skipped.
	Advice Combine = "advice"
	// SendCommands queues each reply's "commands" for the board concerned.
	SendCommands Combine = "commands"
	// Availability takes a reply as its own plugin's word on whether it can work.
	Availability Combine = "availability"
)

// IsAwaited reports whether a provider asks the hook, and waits for the replies.
func (h *Hook) IsAwaited() bool {
	return h.Combine == Rewrite || h.Combine == Verdict || h.Combine == Advice
}

// settleCombine fills in the default, and refuses what no host could carry out.
func (h *Hook) settleCombine() error {
	if h.Combine == "" && h.Body != "" && !h.Implicit {
		h.Combine = Rewrite
	}
	switch h.Combine {
	case "", SendCommands, Availability:
		return nil
	case Rewrite:
		if h.Body == "" {
			return fmt.Errorf(`hook %s rewrites, so it needs a "body"`, h.Name)
		}
		return nil
	case Advice:
		if h.Reply == nil {
			return fmt.Errorf(`hook %s gives advice, so it needs a "reply"`, h.Name)
		}
		return nil
	case Verdict:
		if h.Reply == nil {
			return fmt.Errorf(`hook %s gives verdicts, so it needs a "reply"`, h.Name)
		}
		return nil
	}
	return fmt.Errorf("hook %s: there is no way to combine replies by %q", h.Name, h.Combine)
}
