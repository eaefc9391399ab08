package scenario

import (
	"cmp"
	"context"

	"github.com/patchbay-host/patchbay/internal/author/rehearsal"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// isInSession reports whether the step is something that an assistant does.
func (s *Step) isInSession() bool {
	return s.Prompt != "" || s.Shell != "" || s.Tool != nil || s.State != "" || s.Start != "" || s.Stop != nil
}

// actInSession shows the plugins what an assistant does. Nothing is run.
func (r *run) actInSession(ctx context.Context, step Step, o *observation) (err error) {
	session := r.sessionOf(cmp.Or(step.Session, &Session{}))
	switch {
	case step.State != "":
		return r.ReportSession(ctx, session, step.State)
	case step.Prompt != "":
		o.Verdict, err = r.CheckPrompt(ctx, session, step.Prompt)
		return err
	case step.Start != "":
		o.Verdict, err = r.Play(ctx, station.StartEvent(session, step.Start))
		return err
	case step.Stop != nil:
		event := station.StopEvent(session, *step.Stop)
		event.Members = map[string]any{"usage": step.Usage}
		o.Verdict, err = r.Play(ctx, event)
		return err
	}
	return r.showCall(ctx, session, step, o)
}

// sessionOf fills in the defaults, and makes the session's folders.
func (r *run) sessionOf(given *Session) client.AssistantSession {
	d, session := r.world.disk, r.Session()
	session.ID, session.Assistant = cmp.Or(given.ID, session.ID), cmp.Or(given.Assistant, session.Assistant)
	session.Cwd = d.absolute(projectFolder, cmp.Or(given.Cwd, given.Root))
	if given.Root != "" {
		session.Root = d.absolute(projectFolder, given.Root)
	}
	// Either fails only where the scenario has put a file, and a real session's folder can be gone too.
	_ = d.makeFolder(session.Cwd)
	_ = d.makeFolder(session.Root)
	return session
}

func (r *run) showCall(ctx context.Context, session client.AssistantSession, step Step, o *observation) error {
	err := r.world.disk.addChangedFiles()
	if err != nil {
		return err
	}
	tool := *cmp.Or(step.Tool, new(rehearsal.Shell(step.Shell)))
	if step.Returns == nil {
		o.Verdict, err = r.CheckToolCall(ctx, session, tool)
	} else {
		o.Verdict, err = r.Play(ctx, rehearsal.ResultEvent(session, tool, *step.Returns))
	}
	if step.Returns != nil && o.Verdict.Decision != pipeline.Deny {
		o.Result = *cmp.Or(o.Verdict.Text, step.Returns)
	}
	shown := r.TakeCall().Tool
	o.Effects, o.Edits, o.Opaque = listed(shown.Effects), listed(shown.Edits), shown.Opaque
	return err
}
