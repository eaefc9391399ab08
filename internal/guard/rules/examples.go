package rules

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/patchbay-host/patchbay/internal/catalogue/limits"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/internal/guard/effects"
)

// Examples are worked out with no disk, so that they give the same result on every machine.
const (
	exampleHome      = "/home/user"
	exampleWorkspace = exampleHome + "/project"
)

func checkExamples(ctx context.Context, r *rule, t table, bounds *limits.Limits) error {
	alone := newSet([]*rule{r})
	for _, kind := range []struct {
		key, otherwise string
		examples       []string
		stopped        bool
	}{{"stops", "does not stop", r.stops, true}, {"passes", "stops", r.passes, false}} {
		for _, example := range kind.examples {
			call, problem := callOf(ctx, r, example, bounds)
			objections, err := alone.Objections(ctx, call)
			switch {
			case err != nil:
				return err
			case problem != "":
				return mistake(t.lineOf(kind.key), "%s has the example %.200q, which %s", r.Rule, example, problem)
			case (objections != nil) != kind.stopped:
				return mistake(t.lineOf(kind.key), "%s %s %.200q, which is in its %s; change the rule or the example", r.Rule, kind.otherwise, example, kind.key)
			}
		}
	}
	return nil
}

// callOf reads a shell line or, for a rule about MCP, SERVER/TOOL and perhaps its input.
func callOf(ctx context.Context, r *rule, example string, bounds *limits.Limits) (call Call, problem string) {
	call = Call{Workspace: exampleWorkspace, Home: exampleHome}
	if r.mcp != nil {
		name, input, _ := strings.Cut(strings.TrimSpace(example), " ")
		server, tool, _ := strings.Cut(name, "/")
		call.Tool = topics.Tool{MCP: topics.McpTool{Server: server, Tool: tool}, Input: json.RawMessage(input)}
		if tool == "" || input != "" && !json.Valid(call.Tool.Input) {
			return call, `is not SERVER/TOOL, or that and its input as JSON`
		}
		return call, ""
	}
	effectLimits := effects.LimitsOf(bounds)
	effectLimits.Disk = bounds.Compile // or a busy machine could fail a good example
	result := effects.Of(ctx, effects.Call{Line: example}, effects.Setting{
		Limits: effectLimits, Cwd: exampleWorkspace, Workspace: exampleWorkspace, Variables: map[string]string{"HOME": exampleHome},
	})
	call.Tool = topics.Tool{Commands: result.Commands, Effects: result.Effects, Edits: result.Edits}
	if len(result.Commands) > 0 && result.Commands[len(result.Commands)-1].Unreadable {
		return call, "does not parse as a shell line"
	}
	return call, ""
}
