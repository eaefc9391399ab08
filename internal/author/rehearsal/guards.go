package rehearsal

import (
	"cmp"
	"context"
	"os"

	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// Session returns the session that a rehearsal's prompts and calls come from,
// in the working directory.
func (r *Rehearsal) Session() client.AssistantSession {
	folder, _ := os.Getwd()
	return client.AssistantSession{ID: "rehearsal", Assistant: r.agentID, Cwd: cmp.Or(folder, "/")}
}

// Shell is a call that would run line. A rehearsal never runs it.
func Shell(line string) client.ToolRequest {
	return client.ToolRequest{Name: "Bash", Input: registry.MustEncode(map[string]string{"command": line})}
}

// TryPrompt puts a prompt to the plugins, and reports the verdict.
func (r *Rehearsal) TryPrompt(ctx context.Context, text string) error {
	return r.noteVerdict(r.CheckPrompt(ctx, r.Session(), text))
}

// TryShell puts a shell line to the plugins, and reports the verdict.
func (r *Rehearsal) TryShell(ctx context.Context, line string) error {
	return r.noteVerdict(r.CheckToolCall(ctx, r.Session(), Shell(line)))
}

func (r *Rehearsal) noteVerdict(v client.Verdict, err error) error {
	if err == nil {
		record(r, &r.report.Verdicts, v)
	}
	return err
}
