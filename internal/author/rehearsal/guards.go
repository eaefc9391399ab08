package rehearsal

import (
	"cmp"
	"context"
	"encoding/json"
	"os"

	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// Call is a tool call as the plugins were first shown it.
type Call struct {
	Session client.AssistantSession `json:"session"`
	Tool    client.Tool             `json:"tool"`
}

// Sources are those of a session's start.
var Sources = []string{"startup", "resume", "compact"}

// Session returns the session that a rehearsal's prompts and calls come from,
// in the working directory.
func (r *Rehearsal) Session() client.AssistantSession {
	folder, _ := os.Getwd()
	return client.AssistantSession{ID: "rehearsal", Assistant: cmp.Or(r.Assistant, r.agentID), Cwd: cmp.Or(folder, "/")}
}

// Shell is a call that would run line. A rehearsal never runs it.
func Shell(line string) client.ToolRequest {
	return client.ToolRequest{Name: "Bash", Kind: "shell", Input: registry.MustEncode(map[string]string{"command": line})}
}

// TryPrompt puts a prompt to the plugins, and reports the verdict.
func (r *Rehearsal) TryPrompt(ctx context.Context, text string) error {
	return r.noteVerdict(r.CheckPrompt(ctx, r.Session(), text))
}

// TryShell puts a shell line to the plugins, and reports the verdict.
func (r *Rehearsal) TryShell(ctx context.Context, line string) error {
	return r.TryTool(ctx, Shell(line))
}

// TryTool is TryShell for any call.
func (r *Rehearsal) TryTool(ctx context.Context, tool client.ToolRequest) error {
	return r.noteVerdict(r.CheckToolCall(ctx, r.Session(), tool))
}

func (r *Rehearsal) noteVerdict(v client.Verdict, err error) error {
	if err == nil {
		record(r, &r.report.Verdicts, v)
	}
	return err
}

func (r *Rehearsal) noteQuestion(question pipeline.Question) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lastInput = question.Input
}

// TakeCall returns the call that the latest question was about, once.
func (r *Rehearsal) TakeCall() (call Call) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.lastInput != nil {
		_ = json.Unmarshal(r.lastInput.AppendJSON(nil), &call) // the host wrote it
	}
	r.lastInput = nil
	return call
}
