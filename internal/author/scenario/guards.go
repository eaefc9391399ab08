package scenario

import (
	"cmp"
	"context"

	"github.com/patchbay-host/patchbay/internal/author/rehearsal"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// defaultCwd is the same on every machine, and need not exist.
const defaultCwd = "/project"

// isInSession reports whether the step is something that an assistant does.
func (s *Step) isInSession() bool {
	return s.Prompt != "" || s.Shell != "" || s.Tool != nil || s.State != ""
}

// actInSession shows the plugins what an assistant does. Nothing is run.
func (r *run) actInSession(ctx context.Context, step Step, o *observation) (err error) {
	session, given := r.Session(), cmp.Or(step.Session, &Session{})
	session = client.AssistantSession{
		ID: cmp.Or(given.ID, session.ID), Assistant: cmp.Or(given.Assistant, session.Assistant), Cwd: cmp.Or(given.Cwd, defaultCwd),
	}
	tool := *cmp.Or(step.Tool, new(rehearsal.Shell(step.Shell)))
	switch {
	case step.State != "":
		err = r.ReportSession(ctx, session, step.State)
	case step.Prompt != "":
		o.Verdict, err = r.CheckPrompt(ctx, session, step.Prompt)
	case step.Returns == nil:
		o.Verdict, err = r.CheckToolCall(ctx, session, tool)
	default:
		o.Verdict, err = r.CheckToolResult(ctx, session, tool, *step.Returns)
		if o.Verdict.Decision != pipeline.Deny {
			o.Result = *cmp.Or(o.Verdict.Text, step.Returns)
		}
	}
	return err
}
