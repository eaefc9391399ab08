package plugintest

import (
	"cmp"
	"encoding/json"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/sdk/plugin"
)

func session() plugin.AssistantSession {
	return plugin.AssistantSession{ID: "session", Assistant: AgentID, Cwd: "/project", Root: "/project", Workspace: "/project"}
}

// Prompt delivers onPrompt, from a session in the folder /project.
func (h *Host) Prompt(text string) (plugin.OnPromptReply, error) {
	return replyOf[plugin.OnPromptReply](h.deliver(abi.OnPrompt, plugin.OnPromptInput{Session: session()}, text))
}

// ToolCall delivers onToolCall with tool as it is given. The fake parses no
// shell line, and works out no effects or edits; "patchbay test" does.
func (h *Host) ToolCall(tool plugin.Tool) (plugin.OnToolCallReply, error) {
	return replyOf[plugin.OnToolCallReply](h.deliver(abi.OnToolCall, plugin.OnToolCallInput{Session: session(), Tool: tool}, ""))
}

// ToolResult delivers onToolResult.
func (h *Host) ToolResult(tool plugin.Tool, text string) *Call {
	return h.deliver(abi.OnToolResult, plugin.OnToolResultInput{Session: session(), Tool: tool}, text)
}

// ToolResultAfter delivers onToolResult again, as after the command that it asked for.
func (h *Host) ToolResultAfter(ran plugin.Ran, tool plugin.Tool, text string) *Call {
	return h.deliver(abi.OnToolResult, plugin.OnToolResultInput{Session: session(), Tool: tool, Ran: ran}, text)
}

// Advice is what onToolResult has replied besides its text.
type Advice struct {
	Context, Run string
	Paths        []string
}

// Advice returns that of a call of onToolResult.
func (c *Call) Advice() (Advice, error) { return replyOf[Advice](c) }

// SessionStart delivers onSessionStart. Source is "startup", "resume" or "compact".
func (h *Host) SessionStart(source string) (plugin.OnSessionStartReply, error) {
	return replyOf[plugin.OnSessionStartReply](h.deliver(abi.OnSessionStart, plugin.OnSessionStartInput{Session: session(), Source: source}, ""))
}

// Stop delivers onStop, from the fake's session unless the input has one. The fake
// runs nothing: after a reply with Run, deliver it again with Ran.
func (h *Host) Stop(input plugin.OnStopInput) (plugin.OnStopReply, error) {
	input.Session = cmp.Or(input.Session, session())
	return replyOf[plugin.OnStopReply](h.deliver(abi.OnStop, input, input.Text))
}

// replyOf delivers timers and results until a hook that answers later has done so.
func replyOf[Reply any](c *Call) (reply Reply, err error) {
	for !c.Done && len(c.host.agenda) > 0 && c.host.agenda[0].period == 0 {
		if err := c.host.Advance(c.host.agenda[0].due - c.host.now); err != nil {
			return reply, err
		}
	}
	switch {
	case !c.Done:
		return reply, abi.Errorf(abi.Timeout, "the hook is still pending, and waits for nothing")
	case c.Err != nil || len(c.Output) == 0:
		return reply, c.Err
	}
	err = json.Unmarshal(c.Output, &reply)
	return reply, err
}
