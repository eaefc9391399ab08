package rehearsal

import (
	"context"
	"maps"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// The commands that a rehearsal's hooks may ask for. None is ever run.

// PolicyCommand stands in for one of a policy's, with how it ends.
type PolicyCommand struct {
	// Run is just its name, if left out.
	Run      []string `json:"run,omitzero"`
	Files    []string `json:"files,omitzero"`
	ExitCode int64    `json:"exitCode,omitzero"`
	Output   string   `json:"output,omitzero"`
	TimedOut bool     `json:"timedOut,omitzero"`
}

// Run is a command that a hook would have had run.
type Run struct {
	Name string   `json:"name"`
	Argv []string `json:"argv"`
}

// GiveCommands adds to those that every workspace has, or replaces their namesakes.
func (r *Rehearsal) GiveCommands(commands map[string]PolicyCommand) {
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.Copy(r.commands, commands)
}

func (r *Rehearsal) commandsOf(string) map[string]pipeline.Command {
	r.mu.Lock()
	defer r.mu.Unlock()
	commands := map[string]pipeline.Command{}
	for name, given := range r.commands {
		if len(given.Run) == 0 {
			given.Run = []string{name}
		}
		commands[name] = pipeline.Command{Run: given.Run, Files: given.Files}
	}
	return commands
}

func (r *Rehearsal) pretendToRun(order client.RunOrder) client.GuardRanInput {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.runs = append(r.runs, Run{order.Name, order.Argv})
	given := r.commands[order.Name]
	if given.TimedOut && given.ExitCode == 0 {
		given.ExitCode = 124 // as the catalogue's Ran has it
	}
	return client.GuardRanInput{ExitCode: given.ExitCode, Output: given.Output, TimedOut: given.TimedOut}
}

// TakeRuns returns those since it was last called.
func (r *Rehearsal) TakeRuns() []Run {
	r.mu.Lock()
	defer r.mu.Unlock()
	runs := copyOf(r.runs)
	r.runs = nil
	return runs
}

// Play puts an event to the plugins, and answers for the commands that they ask for.
func (r *Rehearsal) Play(ctx context.Context, event client.GuardEventInput) (client.Verdict, error) {
	return r.CheckEvent(ctx, event, r.pretendToRun)
}

// TryEvent is Play that reports the verdict.
func (r *Rehearsal) TryEvent(ctx context.Context, event client.GuardEventInput) error {
	return r.noteVerdict(r.Play(ctx, event))
}

// ResultEvent is what a call has returned.
func ResultEvent(session client.AssistantSession, tool client.ToolRequest, text string) client.GuardEventInput {
	return client.GuardEventInput{Session: session, Hook: abi.OnToolResult, State: "working", Tool: tool, Text: text}
}
