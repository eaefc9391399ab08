package pipeline

import (
	"context"
	"encoding/json"

	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
)

// JobGuard applies to the host's own jobs the hooks that guard any session.
type JobGuard interface {
	// BeginJob runs onPrompt. Until end is called, the session is the job's, so
	// that the assistant's own hooks repeat nothing.
	BeginJob(ctx context.Context, job Job) (_ Answer, end func())
	// JudgeRequest runs onToolCall for an assistant's request for permission,
	// which can be granted or refused, and not changed.
	JudgeRequest(ctx context.Context, jobID string, tool ToolRequest) Answer
	// AwaitOwner has the job's session show as waiting, until done is called with
	// what the approval queue returned. That goes into the activity.
	AwaitOwner(jobID string, tool ToolRequest) (done func(approval.Decision, error))
}

// Job is one that is about to reach its assistant.
type Job struct {
	Session topics.AssistantSession
	Prompt  string
	Depth   int
	// Trace gets the runs of the hooks that follow the prompt.
	Trace func([]registry.HookRun)
}

// ToolRequest is the catalogue's type of that name.
type ToolRequest struct {
	Name  string          `json:"name"`
	Kind  string          `json:"kind,omitempty"`
	Input json.RawMessage `json:"input,omitempty"`
}
