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
	"github.com/patchbay-host/patchbay/internal/base/redact"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// The questions that wait for the owner: a plugin's ask, and an assistant's own.

// What became of one.
const (
	approved   = "approved"
	denied     = "denied"
	unanswered = "unanswered"
)

// question decides nothing unless the owner does, which leaves the assistant's
// own prompt to be answered.
func (s *Service) question(ctx context.Context, c caller, e event) client.Verdict {
	session := c.AssistantSession
	tool, _ := s.readCall(c, *e.Tool)
	if before, found := s.running.find(session, tool, false); found {
		tool.ID = before.ID
	}
	tool.ID = s.running.idOf(tool)
	patience := s.registry.Limits.Ask
	if e.First {
		patience = s.registry.Limits.AskFirst
	}
	open, closeQuestion := s.sessions.openQuestion(ctx, session, tool.identity)
	defer closeQuestion()
	s.sessions.noteAskedAbout(session, tool.Tool)

	owners := s.askOwner(open, session, s.request(approval.Permission, session, tool.Tool, client.Verdict{}), patience)
	if owners.answer == unanswered && open.Err() == nil {
		s.sessions.set(session, waiting) // at its own prompt
	}
	v := owners.verdict()
	entry := s.toolEntry(session, aboutQuestion, checkedCall{tool: tool}, v)
	entry.Answer, entry.Board = owners.answer, owners.board
	s.activity.add(entry)
	return v
}

// outcome is what became of a question.
type outcome struct {
	answer  string
	refusal string // why not, unless it was approved
	board   string // where it was answered, if at one
}

// verdict is for an assistant's own question, which only an answer decides.
func (o outcome) verdict() client.Verdict {
	switch o.answer {
	case approved:
		return client.Verdict{Decision: pipeline.Allow}
	case denied:
		return client.Verdict{Decision: pipeline.Deny, Reason: o.refusal}
	}
	return client.Verdict{Decision: pipeline.None}
}

// askOwner waits for the owner, at most so long.
func (s *Service) askOwner(ctx context.Context, session topics.AssistantSession, request approval.Request, patience time.Duration) outcome {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	defer s.registry.Clock.AfterFunc(patience, func() {
		giveUp(fmt.Errorf("the owner did not answer within %s", patience))
	}).Stop()
	defer s.sessions.awaitOwner(session)()

	return outcomeOf(s.config.Approvals.Ask(ctx, request))
}

func outcomeOf(decision approval.Decision, err error) outcome {
	switch {
	case errors.Is(err, context.Canceled):
		return outcome{answer: unanswered, refusal: "the question was withdrawn"}
	case err != nil:
		return outcome{answer: unanswered, refusal: abi.AsError(err).Message}
	case !decision.Approved:
		return outcome{answer: denied, refusal: "the owner said no", board: decision.Board}
	}
	return outcome{answer: approved, board: decision.Board}
}

// summaryCharacters keeps the summary of a request on one line.
const summaryCharacters = 80

func (s *Service) request(kind approval.Kind, session topics.AssistantSession, tool topics.Tool, v client.Verdict) approval.Request {
	project := cmp.Or(session.ProjectID, filepath.Base(session.Root))
	summarise := func(secrets redact.Finder) string {
		what := text.Line(secrets.Mask(cmp.Or(summary(tool), tool.Name)))
		if cut := text.CutRunes(what, summaryCharacters); cut != what {
			what = cut + "…"
		}
		return fmt.Sprintf("Let %s, in %s, use %s: %s", session.Assistant, project, tool.Name, what)
	}
	request := approval.Request{
		Kind:    kind,
		Asker:   session.Assistant + " " + session.ID,
		Brief:   brief(session, tool),
		Details: registry.MustEncode(map[string]any{"session": session, "tool": map[string]string{"id": tool.ID, "name": tool.Name, "kind": tool.Kind}}),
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
	return request.Summarised(summarise)
}

// inputBeyondCommand is "" for an input that holds only the command shown.
func inputBeyondCommand(tool topics.Tool) string {
	if tool.Command != "" && len(members(tool.Input)) == 1 {
		return ""
	}
	return string(tool.Input)
}
