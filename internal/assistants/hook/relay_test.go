package hook

import (
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay/internal/dev/served"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// Each of the other tests would also pass if the relay never worked.
func TestARelayedEventGetsTheSameAnswer(t *testing.T) {
	h := served.Start(t, nil, station.Config{})
	h.Guard("prompts", "onPrompt", `return { context: session.cwd + " " + text };`, nil)
	h.Guard("calls", "onToolCall", `return { decision: "deny", reason: tool.effects.map((e) => e.path).join() };`, nil)
	h.Guard("results", "onToolResult", `return text.toUpperCase();`, nil)
	t.Setenv("XDG_STATE_HOME", "/state")
	for assistant, e := range events {
		inv, err := parseArguments([]string{assistant, "--socket", h.Socket})
		check(t, err)
		for _, name := range []string{e.prompt, e.call, e.result} {
			input := eventOf(assistant, name, "rm $XDG_STATE_HOME/\"é\"")
			printout, answered := inv.relay(t.Context(), []byte(input), nil, nil)
			tooLargeToRelay := input + strings.Repeat(" ", mostRelayedBytes)
			if got, want := outcomeOf(printout), run(h.Socket, tooLargeToRelay, assistant); !answered || !inv.mayRelay([]byte(input)) || got != want || got.stdout == "" {
				t.Errorf("%s %s: got %+v, want %+v", assistant, name, got, want)
			}
		}
		if _, answered := inv.relay(t.Context(), []byte(eventOf(assistant, "SessionStart", e.call)), nil, nil); answered {
			t.Errorf("%s: news was relayed", assistant)
		}
	}
}

func TestARelayHearsThatTheOwnerIsAsked(t *testing.T) {
	h := served.Start(t, nil, station.Config{})
	h.Guard("asker", "onToolCall", `return { decision: "ask", reason: "sure?" };`, nil)
	inv, err := parseArguments([]string{codex, "--socket", h.Socket})
	check(t, err)
	printout, answered := inv.relay(t.Context(), []byte(eventOf(codex, "PreToolUse", "ls")), nil, func() {
		check(t, h.Owner.ApprovalsDecide(t.Context(), client.ApprovalsDecideInput{ID: h.Queue(1)[0].ID}))
	})
	if !answered || !outcomeOf(printout).denies("sure?") {
		t.Errorf("%+v", outcomeOf(printout))
	}
}
