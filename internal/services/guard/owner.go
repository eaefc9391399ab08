package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
)

// The questions that wait for the owner: a plugin's ask, and an assistant's own.

// What became of one.
const (
	approved   = "approved"
	denied     = "denied"
	unanswered = "unanswered"
)

type questionInput struct {
	Session topics.AssistantSession
	Tool    pipeline.ToolRequest
	First   bool
}

// question decides nothing unless the owner does, which leaves the assistant's
// own prompt to be answered.
func (s *Service) question(ctx context.Context, _ *registry.Call, in questionInput) (verdict, error) {
	session, _ := s.identify(in.Session)
	tool := s.describe(in.Tool, session.Cwd)
	patience := s.registry.Limits.Ask
	if in.First {
		patience = s.registry.Limits.AskFirst
	}
	open, closeQuestion := s.sessions.openQuestion(ctx, session, identity(tool))
	defer closeQuestion()

	v := verdict{Decision: pipeline.None}
	answer, refusal := s.askOwner(open, session, s.request(approval.Permission, session, tool, v), patience)
	switch {
	case answer == approved:
		v.Decision = pipeline.Allow
	case answer == denied:
		v.Decision, v.Reason = pipeline.Deny, refusal
	case open.Err() == nil:
		s.sessions.set(session, waiting) // at its own prompt
	}
	entry := s.toolEntry(session, aboutQuestion, judgement{tool: tool}, v)
	entry.Answer = answer
	s.activity.add(entry)
	return v, nil
}

// askOwner waits for the owner, at most so long. Unless they approve, refusal says why not.
func (s *Service) askOwner(ctx context.Context, session topics.AssistantSession, request approval.Request, patience time.Duration) (answer, refusal string) {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	defer s.registry.Clock.AfterFunc(patience, func() {
		giveUp(fmt.Errorf("the owner did not answer within %s", patience))
	}).Stop()
	defer s.sessions.awaitOwner(session)()

	decision, err := s.config.Approvals.Ask(ctx, request)
	switch {
	case errors.Is(err, context.Canceled):
		return unanswered, "the question was withdrawn"
	case err != nil:
		return unanswered, abi.AsError(err).Message
	case !decision.Approved:
		return denied, "the owner said no"
	}
	return approved, ""
}

// summaryCharacters keeps the summary of a request on one line.
const summaryCharacters = 80

func (s *Service) request(kind approval.Kind, session topics.AssistantSession, tool topics.Tool, v verdict) approval.Request {
	project := cmp.Or(session.ProjectID, filepath.Base(session.Root))
	what := text.Line(cmp.Or(summary(tool), tool.Name))
	if cut := text.CutRunes(what, summaryCharacters); cut != what {
		what = cut + "…"
	}
	request := approval.Request{
		Kind:    kind,
		Asker:   session.Assistant + " " + session.ID,
		Summary: fmt.Sprintf("Let %s, in %s, use %s: %s", session.Assistant, project, tool.Name, what),
		Details: registry.MustEncode(map[string]any{"session": session, "tool": map[string]string{"name": tool.Name, "kind": tool.Kind}}),
	}
	limit := s.registry.Limits.AssistantQuestionBytes
	for _, fact := range []approval.Fact{
		{Label: "Command", Value: tool.Command},
		{Label: "Paths", Value: strings.Join(tool.Paths, "\n")},
		{Label: "Input", Value: inputBeyondCommand(tool)},
		{Label: "Asked by", Value: v.Plugin},
		{Label: "Why", Value: v.Reason},
		{Label: "Assistant", Value: session.Assistant},
		{Label: "Folder", Value: session.Cwd},
		{Label: "Job", Value: session.JobID},
	} {
		if len(fact.Value) > limit {
			request.Warnings = append(request.Warnings, fmt.Sprintf("%s has %d bytes, and only the first %d are shown.", fact.Label, len(fact.Value), limit))
			fact.Value = text.CutBytes(fact.Value, limit)
		}
		if fact.Value != "" {
			request.Facts = append(request.Facts, fact)
		}
	}
	return request
}

// inputBeyondCommand is "" for an input that holds only the command shown.
func inputBeyondCommand(tool topics.Tool) string {
	if tool.Command != "" && len(members(tool.Input)) == 1 {
		return ""
	}
	return string(tool.Input)
}
