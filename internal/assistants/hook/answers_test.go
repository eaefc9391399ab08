package hook

import (
	"regexp"
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/internal/dev/served"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/registry/approval"
)

// obliging answers a prompt or a command with the verdict that it spells.
func obliging(t *testing.T) *served.Host {
	h := served.Start(t, nil, station.Config{})
	h.Install(guests.Script("guard", `export default {
		onPrompt: ({ text }) => JSON.parse(text),
		onToolCall: ({ tool }) => JSON.parse(tool.command),
		onToolResult: ({ text }) => text.replaceAll("key", "***").replace("all", ""),
	};`, guests.Keys{"hooks": []string{"onPrompt", "onToolCall", "onToolResult"}, "uses": []string{"tools.allow", "tools.rewrite"}}))
	return h
}

// specificTo is the JSON of an answer that is particular to an event.
func specificTo(event, members string) string {
	return `{"hookSpecificOutput": {"hookEventName": "` + event + `", ` + members + `}}`
}

// hints are what a stop says of overruling it, which has an id that differs from host to host.
var hints = regexp.MustCompile(`\\n(Only the user may|To let it through)[^"]*|,"systemMessage":"patchbay: guard stopped[^"]*"|"systemMessage":"patchbay: guard stopped[^"]*",`)

// make test-assistants shows that the real programs obey these answers.
func TestEachAssistantIsAnsweredInItsDialect(t *testing.T) {
	h := obliging(t)
	const (
		denial, why = `{"decision": "deny", "reason": "no <way>"}`, `"patchbay (guard): no <way>"`
		change      = `{"command": "ls"}`
		allowed     = `{"command": "ls", "decision": "allow"}`
	)
	pre := func(members string) string { return specificTo("PreToolUse", members) }
	for _, c := range []struct{ assistant, event, text, want string }{
		{claude, "UserPromptSubmit", "null", ""},
		{claude, "UserPromptSubmit", denial, `{"decision": "block", "reason": ` + why + `}`},
		{codex, "UserPromptSubmit", denial, `{"decision": "block", "reason": ` + why + `}`},
		{gemini, "BeforeAgent", denial, `{"decision": "deny", "reason": ` + why + `}`},
		{gemini, "BeforeAgent", `{"context": "more"}`, specificTo("BeforeAgent", `"additionalContext": "more"`)},

		{claude, "PreToolUse", "null", ""},
		{claude, "PreToolUse", denial, pre(`"permissionDecision": "deny", "permissionDecisionReason": ` + why)},
		{codex, "PreToolUse", denial, pre(`"permissionDecision": "deny", "permissionDecisionReason": ` + why)},
		{gemini, "BeforeTool", denial, `{"decision": "deny", "reason": ` + why + `}`},
		{claude, "PreToolUse", `{"decision": "ask", "reason": "odd"}`, pre(`"permissionDecision": "ask", "permissionDecisionReason": "patchbay (guard): odd"`)},
		{claude, "PreToolUse", `{"decision": "allow"}`, pre(`"permissionDecision": "allow"`)},
		{codex, "PreToolUse", `{"decision": "allow"}`, ""},
		{gemini, "BeforeTool", `{"decision": "allow"}`, ""},
		{claude, "PreToolUse", change, pre(`"updatedInput": {"command": "ls"}`)},
		{gemini, "BeforeTool", change, specificTo("BeforeTool", `"tool_input": {"command": "ls"}`)},
		{codex, "PreToolUse", change, pre(`"permissionDecision": "deny", "permissionDecisionReason": "patchbay (guard): run this command instead: ls"`)},
		{codex, "PreToolUse", allowed, pre(`"permissionDecision": "allow", "updatedInput": {"command": "ls"}`)},

		{claude, "PostToolUse", "plain", ""},
		{claude, "PostToolUse", "a key", specificTo("PostToolUse", `"updatedToolOutput": {"stdout": "a ***", "stderr": "", "interrupted": false}`)},
		{codex, "PostToolUse", "a key", `{"decision": "block", "reason": "a ***"}`},
		{codex, "PostToolUse", "all", `{"decision": "block", "reason": "(no output)"}`},
		{gemini, "AfterTool", "a key", `{"decision": "deny", "reason": "a ***"}`},
	} {
		t.Run(c.assistant+" "+c.event+" "+c.text, func(t *testing.T) {
			o := run(h.Socket, eventOf(c.assistant, c.event, c.text), c.assistant)
			o.stdout = hints.ReplaceAllString(o.stdout, "")
			expectOutput(t, o, c.want)
		})
	}
}

func TestAnEventIsReadHoweverItWasWritten(t *testing.T) {
	h := obliging(t)
	clean := eventOf(claude, "PreToolUse", `{"decision": "deny"}`)
	want := run(h.Socket, clean, claude)
	for _, input := range []string{"\uFEFF" + clean + "\r\n", `{"new": {"prompt": [1]}, "source": 7, "bytes": "` + "\xff" + `", ` + clean[1:]} {
		if got := run(h.Socket, input, "Claude"); got != want || !got.denies("guard") {
			t.Errorf("%q gave %+v, want %+v", input, got, want)
		}
	}
}

func TestAnAskGoesToTheQueueWhereItsAssistantCannotAsk(t *testing.T) {
	h := obliging(t)
	for _, assistant := range []string{codex, gemini} {
		ask := func(then func(id string)) outcome {
			ended := make(chan outcome)
			go func() {
				ended <- run(h.Socket, eventOf(assistant, events[assistant].call, `{"decision": "ask"}`), assistant)
			}()
			then(h.Queue(1)[0].ID)
			return <-ended
		}
		expectOutput(t, ask(func(id string) { check(t, h.Approvals.Decide(id, approval.Decision{Approved: true})) }), "")
		if o := ask(func(id string) { check(t, h.Approvals.Decide(id, approval.Decision{})) }); !o.denies("the owner said no") {
			t.Errorf("%s: %+v", assistant, o)
		}
		// No plugin is required, and still the call must not run unasked.
		if o := ask(func(string) { h.Restart() }); !o.denies("") {
			t.Errorf("%s, when the host stopped: %+v", assistant, o)
		}
	}
}

func TestAnAssistantsOwnQuestionIsQueuedOnlyWithApprovals(t *testing.T) {
	h := obliging(t)
	input := eventOf(claude, "PermissionRequest", "ls")
	expectOutput(t, run(h.Socket, input, claude), "")
	go func() { _ = h.Approvals.Decide(h.Queue(1)[0].ID, approval.Decision{Approved: true}) }()
	expectOutput(t, run(h.Socket, input, claude, "--approvals"), specificTo("PermissionRequest", `"decision": {"behavior": "allow"}`))
}

func TestThePersonIsWarnedOfWhatNoHookCanHide(t *testing.T) {
	o := run(obliging(t).Socket, `{"hook_event_name": "PostToolUseFailure", "session_id": "s1", "tool_name": "Bash", "error": "a key"}`, claude)
	if !strings.HasPrefix(o.stdout, `{"systemMessage":"patchbay: a guard would have changed`) {
		t.Errorf("%+v", o)
	}
}

func TestAServersOwnShapeIsShownAsJSON(t *testing.T) {
	input := `{"hook_event_name": "PostToolUse", "session_id": "s1", "tool_name": "mcp__vault__get", "tool_response": {"key": 1, "type": "key"}}`
	expectOutput(t, run(obliging(t).Socket, input, claude), specificTo("PostToolUse", `"updatedToolOutput": {"***": 1, "type": "***"}`))
}

func TestThePersonIsWarnedOfAPluginThatFailed(t *testing.T) {
	o := run(obliging(t).Socket, eventOf(codex, "PreToolUse", "no JSON"), codex)
	if !strings.HasPrefix(o.stdout, `{"systemMessage":"patchbay: guard was skipped: `) {
		t.Errorf("%+v", o)
	}
}

func TestAWithheldResultSaysHowToGoWithoutThePlugin(t *testing.T) {
	h := served.Start(t, nil, station.Config{})
	h.Guard("broken", "onToolResult", `throw new Error("oops");`, guests.Keys{"required": true})
	if o := run(h.Socket, eventOf(claude, "PostToolUse", "text"), claude); !o.denies("who alone may run patchbay pause broken --for 10m") {
		t.Errorf("%+v", o)
	}
}
