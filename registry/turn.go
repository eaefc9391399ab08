package registry

import "encoding/json"

// Turn is a text on its way through the plugins that may rewrite it.
type Turn struct {
	Text    string
	AgentID string
	Job     json.RawMessage
	Depth   int
}

// Outcome is how a hook ended.
type Outcome string

// The outcomes. After any but Rewrote, a turn keeps the text that it had,
// unless the run denies it.
const (
	OK       Outcome = "ok"
	Rewrote  Outcome = "rewrote"
	TimedOut Outcome = "timeout"
	Failed   Outcome = "error"
	Skipped  Outcome = "skipped"
)

// HookRun records one call of one plugin.
type HookRun struct {
	Plugin  string  `json:"plugin"`
	Hook    string  `json:"hook"`
	Outcome Outcome `json:"outcome"`
	Ms      float64 `json:"ms"`
	Error   string  `json:"error,omitempty"`
	// Text is the turn's text after a rewrite.
	Text string `json:"text,omitempty"`
	// Decision is "allow", "ask" or "deny" if the plugin gave a verdict. A
	// required plugin that fails, or is skipped, denies.
	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`
	// Rule is the one that gave the verdict, if the plugin named it.
	Rule string `json:"rule,omitempty"`
	// TextBytes is the size of the whole rewrite, if a job's trace kept only its start.
	TextBytes int `json:"textBytes,omitempty"`
}
