package pipeline

import (
	"context"

	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// JobGuard applies to the host's own jobs the hooks that guard any session.
type JobGuard interface {
	// BeginJob runs onPrompt. Until end is called, the session is the job's, so
	// that the assistant's own hooks repeat nothing.
	BeginJob(ctx context.Context, job Job) (_ Answer, end func())
	// CheckRequest runs onToolCall for an assistant's request for permission,
	// which can be granted or refused, and not changed. Call is its id, if they stop it.
	CheckRequest(ctx context.Context, jobID string, tool client.ToolRequest) (_ Answer, call string)
	// AwaitOwner has the job's session show as waiting, until done is called with
	// what the approval queue returned. That goes into the activity.
	AwaitOwner(jobID, call string, tool client.ToolRequest) (done func(approval.Decision, error))
}

// Job is one that is about to reach its assistant.
type Job struct {
	Session topics.AssistantSession
	Prompt  string
	Depth   int
	// IsHarmless means that its assistant can change no file.
	IsHarmless bool
	// Trace gets the runs of the hooks that follow the prompt.
	Trace func([]registry.HookRun)
}
