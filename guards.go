package patchbay

import (
	"context"
	"encoding/json"

	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// Session is a conversation of an agent that the embedder runs itself.
type Session struct {
	ID, Assistant string
	// Cwd is the absolute folder that the agent works in.
	Cwd string
}

// ToolCall is what an agent is about to do.
type ToolCall struct {
	Name string
	// Kind is "shell", "read", "write", "fetch", "mcp" or "other". It may be
	// left out for a tool that is named as in an assistant that patchbay knows.
	Kind string
	// Input is encoded as JSON. The host reads a shell's "command" from it, and
	// any other tool's "path", "paths", "file_path" and "url".
	Input any
}

// Verdict is what the plugins made of a prompt, a tool call or a result.
// Whenever a check returns an error, its verdict is to deny.
type Verdict struct {
	// Decision is "deny"; "ask", which leaves it to you to ask a person;
	// "allow"; "continue", at a turn's end; or "none", which leaves it to your own rules.
	Decision string
	// Plugin decided, or else was the last to change something.
	Plugin, Reason string
	// Rule is the deciding plugin's, if it named one.
	Rule string
	// Context is what to give the model beside a prompt or a result, or at a session's start.
	Context string
	// Warning is for the person: what a plugin still objects to when a turn's rounds have run out.
	Warning string
	// Input, unless it is nil, must replace a tool call's. Decision is for this one.
	Input json.RawMessage
	// Skipped lists the plugins that failed, or were passed by.
	Skipped []HookRun
}

// CheckPrompt puts a prompt to every onPrompt hook. [Host.Run] does that itself.
func (h *Host) CheckPrompt(ctx context.Context, session Session, text string) (Verdict, error) {
	v, err := h.check(ctx, func(ctx context.Context) (client.Verdict, error) {
		return h.station.CheckPrompt(ctx, session.wire(), text)
	})
	return verdictOf(v), err
}

// CheckToolCall puts a call to every onToolCall hook, before it runs.
func (h *Host) CheckToolCall(ctx context.Context, session Session, call ToolCall) (Verdict, error) {
	v, err := h.check(ctx, func(ctx context.Context) (client.Verdict, error) {
		tool, err := call.wire()
		if err != nil {
			return client.Verdict{}, err
		}
		return h.station.CheckToolCall(ctx, session.wire(), tool)
	})
	return verdictOf(v), err
}

// CheckToolResult passes what a call returned through every onToolResult hook,
// and returns what the model may see. That is nothing if the verdict is to deny.
func (h *Host) CheckToolResult(ctx context.Context, session Session, call ToolCall, result string) (string, Verdict, error) {
	v, err := h.check(ctx, func(ctx context.Context) (client.Verdict, error) {
		tool, err := call.wire()
		if err != nil {
			return client.Verdict{}, err
		}
		return h.station.CheckToolResult(ctx, session.wire(), tool, result)
	})
	if v.Decision == pipeline.Deny {
		result = ""
	} else if v.Text != nil {
		result = *v.Text
	}
	return result, verdictOf(v), err
}

// StartSession runs every onSessionStart hook, whose Context is for the model.
// Source is "startup", "resume" or "compact".
func (h *Host) StartSession(ctx context.Context, session Session, source string) (Verdict, error) {
	v, err := h.check(ctx, func(ctx context.Context) (client.Verdict, error) {
		return h.station.CheckEvent(ctx, station.StartEvent(session.wire(), source), nil)
	})
	return verdictOf(v), err
}

// CheckStop puts the end of a turn to every onStop hook. After "continue", give the
// model the Reason and let it go on. That comes at most three times after a [Host.CheckPrompt].
func (h *Host) CheckStop(ctx context.Context, session Session, answer string) (Verdict, error) {
	v, err := h.check(ctx, func(ctx context.Context) (client.Verdict, error) {
		return h.station.CheckEvent(ctx, station.StopEvent(session.wire(), answer), nil)
	})
	return verdictOf(v), err
}

// ReportSession tells onSession that a session is "started", "working",
// "waiting", "idle" or "ended". The checks report working by themselves.
func (h *Host) ReportSession(ctx context.Context, session Session, state string) error {
	return h.whileOpen(ctx, func(ctx context.Context) error { return h.station.ReportSession(ctx, session.wire(), state) })
}

// Require says whether a plugin fails closed: whenever a required one crashes,
// overruns or is skipped, what its hooks would have seen is denied. At first a
// plugin is required if its manifest proposes that, and the Approver agrees.
func (h *Host) Require(id string, required bool) error { return h.station.Host.Require(id, required) }

func (h *Host) check(ctx context.Context, ask func(context.Context) (client.Verdict, error)) (v client.Verdict, err error) {
	err = h.whileOpen(ctx, func(ctx context.Context) (err error) {
		v, err = ask(ctx)
		return err
	})
	if err != nil {
		return client.Verdict{Decision: pipeline.Deny, Reason: err.Error()}, err
	}
	return v, nil
}

func (s Session) wire() client.AssistantSession {
	return client.AssistantSession{ID: s.ID, Assistant: s.Assistant, Cwd: s.Cwd}
}

func (c ToolCall) wire() (client.ToolRequest, error) {
	input, err := registry.Encode(c.Input)
	return client.ToolRequest{Name: c.Name, Kind: c.Kind, Input: input}, err
}

func verdictOf(v client.Verdict) Verdict {
	shown := Verdict{Decision: v.Decision, Plugin: v.Plugin, Reason: v.Reason, Rule: v.Rule, Context: v.Context, Warning: v.Warning, Input: v.Input}
	for _, run := range v.Skipped {
		shown.Skipped = append(shown.Skipped, HookRun{
			Plugin: run.Plugin, Hook: run.Hook, Outcome: run.Outcome, Took: duration(run.Ms), Error: run.Error, Decision: run.Decision, Reason: run.Reason,
		})
	}
	return shown
}
