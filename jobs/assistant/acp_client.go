package assistant

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/coder/acp-go-sdk"
)

// acpClient is what an agent can call during one run. It offers no files and
// no terminals: the agent uses its own, under its own rules.
type acpClient struct {
	task        Task
	run         context.Context
	answerLimit int

	mu     sync.Mutex
	answer strings.Builder
	// tool is the latest call announced, which a question may name by id alone.
	tool acp.SessionUpdateToolCall
}

var acpTools = map[acp.ToolKind]string{
	acp.ToolKindRead: reading, acp.ToolKindSearch: reading, acp.ToolKindEdit: editing, acp.ToolKindDelete: editing,
	acp.ToolKindMove: editing, acp.ToolKindExecute: executing, acp.ToolKindFetch: browsing, acp.ToolKindThink: thinking,
}

func (c *acpClient) handle(ctx context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
	switch method {
	case acp.ClientMethodSessionUpdate:
		var notification acp.SessionNotification
		_ = json.Unmarshal(params, &notification) // an update of an unknown kind is still a sign of life
		c.task.Progress(c.note(notification.Update))
		return nil, nil
	case acp.ClientMethodSessionRequestPermission:
		var request acp.RequestPermissionRequest
		if err := json.Unmarshal(params, &request); err != nil {
			return nil, acp.NewInvalidParams(err.Error())
		}
		return acp.RequestPermissionResponse{Outcome: c.decide(ctx, request)}, nil
	}
	return nil, acp.NewMethodNotFound(method)
}

// beginTurn forgets the earlier turns, which loading a session replays.
func (c *acpClient) beginTurn() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.answer.Reset()
}

func (c *acpClient) said() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return strings.TrimSpace(c.answer.String())
}

// note takes in an update, and returns the progress that it shows.
func (c *acpClient) note(update acp.SessionUpdate) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case update.AgentMessageChunk != nil:
		if chunk := update.AgentMessageChunk.Content.Text; chunk != nil && c.answer.Len() < c.answerLimit {
			c.answer.WriteString(chunk.Text)
		}
	case update.AgentThoughtChunk != nil:
		return thinking
	case update.Plan != nil:
		return planning
	case update.ToolCall != nil:
		if c.answer.Len() < c.answerLimit && !strings.HasSuffix(c.answer.String(), "\n") {
			c.answer.WriteString("\n\n") // what it says next is another message
		}
		c.tool = *update.ToolCall
		return cmp.Or(acpTools[c.tool.Kind], usingTool)
	}
	return ""
}

// decide asks the owner, and picks the narrowest option that says as they did.
func (c *acpClient) decide(ctx context.Context, request acp.RequestPermissionRequest) acp.RequestPermissionOutcome {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.run, cancel)()
	offered := func(kind acp.PermissionOptionKind) int {
		return slices.IndexFunc(request.Options, func(option acp.PermissionOption) bool { return option.Kind == kind })
	}
	question := c.question(request.ToolCall)
	question.Lasting = offered(acp.PermissionOptionKindAllowOnce) < 0
	allowed, err := c.task.Ask(ctx, question)
	preferred := []acp.PermissionOptionKind{acp.PermissionOptionKindRejectOnce, acp.PermissionOptionKindRejectAlways}
	if allowed {
		preferred = []acp.PermissionOptionKind{acp.PermissionOptionKindAllowOnce, acp.PermissionOptionKindAllowAlways}
	}
	for _, kind := range preferred {
		if at := offered(kind); err == nil && at >= 0 {
			return acp.NewRequestPermissionOutcomeSelected(request.Options[at].OptionId)
		}
	}
	return acp.NewRequestPermissionOutcomeCancelled()
}

func (c *acpClient) question(call acp.ToolCallUpdate) Question {
	c.mu.Lock()
	tool := c.tool
	c.mu.Unlock()
	if tool.ToolCallId != call.ToolCallId {
		tool = acp.SessionUpdateToolCall{}
	}
	var paths []string
	for _, location := range patched(tool.Locations, call.Locations) {
		paths = append(paths, location.Path)
	}
	return Question{
		Title: cmp.Or(patched(tool.Title, call.Title), "use a tool that it did not describe"), Kind: string(patched(tool.Kind, call.Kind)),
		Paths: strings.Join(paths, "\n"), Input: string(patched(tool.RawInput, call.RawInput)),
	}
}

func patched[T any](known T, change acp.Patch[T]) T {
	if value, ok := change.Value(); ok {
		return value
	}
	return known
}
