package assistant

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
)

// claudeEvent is a line of Claude Code's stream-json output.
type claudeEvent struct {
	Type, Subtype string
	SessionID     string `json:"session_id"`
	Message       struct{ Content []struct{ Type, Name string } }
	IsError       bool `json:"is_error"`
	Result        string
	Errors        []string
	Denials       []struct {
		Tool string `json:"tool_name"`
	} `json:"permission_denials"`
}

var claudeTools = map[string]string{
	"Read": reading, "Glob": reading, "Grep": reading, "Edit": editing, "Write": editing, "NotebookEdit": editing,
	"Bash": executing, "WebSearch": browsing, "WebFetch": browsing, "TodoWrite": planning,
}

func (p *program) runClaude(ctx context.Context, task Task) (answer string, _ error) {
	args := []string{"-p", "--output-format", "stream-json", "--verbose"}
	if p.Model != "" {
		args = append(args, "--model="+p.Model)
	}
	if task.Thread != "" {
		args = append(args, "--resume="+task.Thread)
	}
	reported := errNoAnswer
	exit := follow(ctx, p, p.process(task, args, nil), task, func(event claudeEvent) {
		switch {
		case event.Type == "system" && event.Subtype == "init":
			keepThread(task, event.SessionID)
			task.Progress(thinking)
		case event.Type == "assistant":
			for _, block := range event.Message.Content {
				if block.Type == "tool_use" {
					task.Progress(cmp.Or(claudeTools[block.Name], usingTool))
				}
			}
		case event.Type == "result":
			keepThread(task, event.SessionID)
			answer, reported = event.outcome()
		}
	})
	return answer, verdict(ctx, exit, reported)
}

// outcome goes by is_error too: a failure of the API arrives labelled "success".
func (e claudeEvent) outcome() (string, error) {
	if e.Subtype != "success" {
		return "", errors.New(cmp.Or(strings.Join(e.Errors, "; "), e.Result, "the assistant stopped with "+e.Subtype))
	}
	if e.IsError {
		return "", errors.New(cmp.Or(e.Result, strings.Join(e.Errors, "; "), "the assistant reported an error"))
	}
	var refused []string
	for _, denial := range e.Denials {
		refused = append(refused, cmp.Or(denial.Tool, "a tool"))
	}
	if slices.Sort(refused); len(refused) > 0 {
		return e.Result + "\n\nIts permission settings refused: " + strings.Join(slices.Compact(refused), ", "), nil
	}
	return e.Result, nil
}
