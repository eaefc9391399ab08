package jobs

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/store"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/internal/jobs/assistant"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// What becomes of a job that a plugin denies, and of its assistant's questions.

// deniedInstruction stands in for the text of a denied job.
const deniedInstruction = "(denied, and not kept)"

type deniedError struct{ run registry.HookRun }

func (e deniedError) Error() string {
	return fmt.Sprintf("denied by %s: %s", e.run.Plugin, e.run.Reason)
}

func (s *Service) guardedSession(job Job) topics.AssistantSession {
	project, _ := s.project(job.ProjectID) // consult reports one that is gone
	folder, _ := filepath.Abs(project.Path)
	return topics.AssistantSession{ID: job.SessionID, Assistant: job.AgentID, Cwd: folder, ProjectID: job.ProjectID, JobID: job.ID}
}

func withoutTexts(hooks []registry.HookRun) []registry.HookRun {
	for i := range hooks {
		hooks[i].Text = ""
	}
	return hooks
}

// endDenied fails a job, and erases its text: a plugin may have denied it for a
// secret in it. The caller holds the job's claim.
func (s *Service) endDenied(job *activeJob, reason string) {
	job.Instruction = deniedInstruction
	err := s.change(context.WithoutCancel(s.ctx), func(tx *store.Tx) error { return s.eraseInstruction(tx, job.Job) })
	err = cmp.Or(err, s.Store.Scrub())
	if err != nil {
		reason += "; its text could not be erased: " + err.Error()
	}
	s.end(job, Failed, reason, nil)
}

// answerQuestion puts an assistant's request for permission to the plugins, and
// then to the owner unless they have settled it.
func (s *Service) answerQuestion(ctx context.Context, job *activeJob, r *run, snapshot Job, question assistant.Question) (bool, error) {
	request := s.permissionRequest(snapshot, question)
	if s.Guard == nil {
		decision, err := s.askOwner(ctx, job, r, request)
		return decision.Approved, err
	}
	tool := toolOf(question)
	answer, call := s.Guard.CheckRequest(ctx, snapshot.ID, tool)
	switch {
	case answer.Decision == pipeline.Deny:
		return false, nil
	case answer.Decision == pipeline.Allow && !question.Lasting: // a verdict is for one call
		return true, nil
	case answer.Decision == pipeline.Ask:
		request.Call = call
		for _, o := range answer.Objections {
			request.Facts = append(request.Facts, approval.Fact{Label: "Asked by", Value: o.Plugin + ": " + o.Reason})
		}
	}
	done := s.Guard.AwaitOwner(snapshot.ID, call, tool)
	decision, err := s.askOwner(ctx, job, r, request)
	done(decision, err)
	return decision.Approved, err
}

// toolKinds has the catalogue's kind for each of the Agent Client Protocol's.
var toolKinds = map[string]string{
	"execute": "shell", "read": "read", "search": "read", "edit": "write", "delete": "write", "move": "write", "fetch": "fetch",
}

// toolOf adds to a call's input what the protocol says beside it. An agent may
// give no input at all, and a shell line only as the title.
func toolOf(question assistant.Question) client.ToolRequest {
	input := map[string]any{}
	var given map[string]json.RawMessage
	_ = json.Unmarshal([]byte(question.Input), &given) // an input that is no object names nothing
	for key, value := range given {
		input[key] = value
	}
	kind := cmp.Or(toolKinds[question.Kind], "other")
	if kind == "shell" && given["command"] == nil {
		input["command"] = question.Title
	}
	if question.Paths != "" {
		input["paths"] = strings.Split(question.Paths, "\n")
	}
	if question.Diff != "" && given["diff"] == nil {
		input["diff"] = question.Diff
	}
	return client.ToolRequest{Name: cmp.Or(question.Kind, "other"), Kind: kind, Input: registry.MustEncode(input)}
}
