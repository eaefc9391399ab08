package station

import (
	"context"
	"encoding/json"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// The guard.* operations, as the owner, for a program that runs its own agent.

// CheckPrompt runs onPrompt.
func (s *Station) CheckPrompt(ctx context.Context, session client.AssistantSession, text string) (client.Verdict, error) {
	return registry.Ask[client.Verdict](ctx, s.Registry, registry.TheOwner, "guard.prompt", client.GuardPromptInput{Session: session, Text: text})
}

// CheckToolCall runs onToolCall. An ask is returned, and not put to the owner.
func (s *Station) CheckToolCall(ctx context.Context, session client.AssistantSession, tool client.ToolRequest) (client.Verdict, error) {
	input, err := registry.Encode(client.GuardToolCallInput{Session: session, Tool: tool, Asks: new(true)})
	if err != nil {
		return client.Verdict{}, err
	}
	var last client.GuardToolCallOutput
	err = s.Registry.Subscribe(ctx, registry.TheOwner, registry.Request{Operation: "guard.toolCall", Input: input}, func(value json.RawMessage) error {
		return json.Unmarshal(value, &last)
	})
	return last.Verdict, err
}

// CheckToolResult runs onToolResult.
func (s *Station) CheckToolResult(ctx context.Context, session client.AssistantSession, tool client.ToolRequest, text string) (client.Verdict, error) {
	input := client.GuardToolResultInput{Session: session, Tool: tool, Text: text}
	return registry.Ask[client.Verdict](ctx, s.Registry, registry.TheOwner, "guard.toolResult", input)
}

// ReportSession tells onSession of a new state.
func (s *Station) ReportSession(ctx context.Context, session client.AssistantSession, state string) error {
	_, err := registry.Ask[registry.None](ctx, s.Registry, registry.TheOwner, "guard.session", client.GuardSessionInput{Session: session, Type: state})
	return err
}

// CheckEvent runs any hook of a session. Run, if set, answers for the commands that plugins ask for.
func (s *Station) CheckEvent(ctx context.Context, event client.GuardEventInput, run func(client.RunOrder) client.GuardRanInput) (client.Verdict, error) {
	event.Runs = new(run != nil)
	input, err := registry.Encode(event)
	if err != nil {
		return client.Verdict{}, err
	}
	var verdict client.Verdict
	err = s.Registry.Subscribe(ctx, registry.TheOwner, registry.Request{Operation: "guard.event", Input: input}, func(value json.RawMessage) error {
		var step client.GuardEventOutput
		if err := json.Unmarshal(value, &step); err != nil || step.Run.ID == "" {
			verdict = step.Verdict
			return err
		}
		report := run(step.Run)
		report.ID = step.Run.ID
		_, err := registry.Ask[registry.None](ctx, s.Registry, registry.TheOwner, "guard.ran", report)
		return err
	})
	return verdict, err
}

// StartEvent is a session's start, for CheckEvent.
func StartEvent(session client.AssistantSession, source string) client.GuardEventInput {
	return client.GuardEventInput{Session: session, Hook: abi.OnSessionStart, State: "started", Members: map[string]string{"source": source}}
}

// StopEvent is a turn's end, for CheckEvent.
func StopEvent(session client.AssistantSession, answer string) client.GuardEventInput {
	return client.GuardEventInput{Session: session, Hook: abi.OnStop, State: "idle", Text: answer}
}
