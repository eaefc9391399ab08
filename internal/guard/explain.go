package guard

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/assistants"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
)

type explanation struct {
	Session  topics.AssistantSession `json:"session"`
	Warnings []string                `json:"warnings,omitempty"`
	Tool     topics.Tool             `json:"tool"`
	Verdict  client.Verdict          `json:"verdict"`
	Runs     []client.HookRun        `json:"runs"`
	Asleep   []string                `json:"asleep,omitempty"`

	Objections []pipeline.Objection `json:"objections,omitempty"`
	Excepted   []pipeline.Objection `json:"excepted,omitempty"`
	Exceptions []client.Exception   `json:"exceptions,omitempty"`
	Outside    string               `json:"outside,omitempty"`
}

// explain judges a line in a session of its own, which the host does not follow.
func (s *Service) explain(ctx context.Context, _ *registry.Call, in client.GuardExplainInput) (explanation, error) {
	if !filepath.IsAbs(in.Cwd) {
		return explanation{}, abi.Errorf(abi.InvalidInput, "cwd is %q, which is not absolute", in.Cwd).Next("give the folder's whole path")
	}
	session := topics.AssistantSession{ID: "explain", Assistant: "patchbay", Cwd: in.Cwd, Root: in.Cwd, ProjectID: s.sessions.projectOf(in.Cwd)}
	c := caller{AssistantSession: s.withWorkspace(session), variables: placeVariables(in.Variables)}
	request := client.ToolRequest{Name: "shell", Kind: assistants.ShellKind, Input: registry.MustEncode(map[string]string{"command": in.Line})}
	checked := s.checkCall(ctx, c, request, changesWhole)

	out := explanation{Session: c.AssistantSession, Tool: checked.tool.Tool, Verdict: s.callVerdict(checked), Runs: []client.HookRun{}}
	out.Warnings, out.Asleep = s.ruleWarnings(c.Workspace), checked.Asleep
	for _, run := range checked.Runs {
		out.Runs = append(out.Runs, s.shownRun(run))
	}
	out.Objections, out.Excepted, out.Outside = decidingFirst(checked.Objections), checked.Excepted, checked.attempt.outside()
	lasting, pauses := s.Exceptions()
	for _, e := range lasting {
		if slices.ContainsFunc(checked.Excepted, func(o pipeline.Objection) bool { return o.Exception == e.ID }) {
			out.Exceptions = append(out.Exceptions, e)
		}
	}
	for _, pause := range pauses {
		if pause.Plugin == "" || slices.Contains(checked.Paused, pause.Plugin) {
			out.Exceptions = append(out.Exceptions, pause)
		}
	}
	return out, nil
}
