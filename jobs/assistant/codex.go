package assistant

import (
	"cmp"
	"context"
	"errors"
)

// codexEvent is a line of the output of codex exec --json.
type codexEvent struct {
	Type, Message string
	ThreadID      string `json:"thread_id"`
	Error         struct{ Message string }
	Item          struct{ Type, Text string }
}

var codexItems = map[string]string{
	"reasoning": thinking, "command_execution": executing, "file_change": editing,
	"web_search": browsing, "mcp_tool_call": usingTool, "todo_list": planning,
}

func (p *program) runCodex(ctx context.Context, task Task) (answer string, _ error) {
	before, after := []string{"exec", "--json"}, []string{"-"} // the dash is the prompt: read the input
	if p.Model != "" {
		before = append(before, "--model="+p.Model)
	}
	if task.Thread != "" {
		after = []string{"resume", task.Thread, "-"}
	}
	reported := errNoAnswer
	exit := follow(ctx, p, p.process(task, before, after), task, func(event codexEvent) {
		switch event.Type {
		case "thread.started":
			keepThread(task, event.ThreadID)
		case "turn.started":
			task.Progress(thinking)
		case "item.started", "item.updated", "item.completed":
			task.Progress(codexItems[event.Item.Type])
			if event.Type == "item.completed" && event.Item.Type == "agent_message" {
				answer = event.Item.Text
			}
		case "turn.completed": // so any error before it was overcome
			reported = nil
		case "turn.failed", "error":
			reported = errors.New(cmp.Or(event.Error.Message, event.Message, "the assistant reported an error"))
		}
	})
	return answer, verdict(ctx, exit, reported)
}
