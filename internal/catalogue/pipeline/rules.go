package pipeline

import (
	"context"
	"encoding/json"

	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
)

// Rules answer onToolCall with no guest.
type Rules interface {
	// Reply returns the hook's reply, or nil if no rule objects. Home is as in
	// [Question]. It fails only if ctx ends.
	Reply(ctx context.Context, call topics.OnToolCall, home func() string) (json.RawMessage, error)
}

// NamedRules are in no plugin. They are asked as a required plugin of that ID would be.
type NamedRules struct {
	ID    string
	Rules Rules
}
