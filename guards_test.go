package patchbay_test

import (
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
)

func TestGuardingAnAgentOfOnesOwn(t *testing.T) {
	guests.NeedEngine(t)
	ctx, host := t.Context(), open(t, patchbay.Config{})
	_, err := host.Load(ctx, guests.Script("guard", `let state;
		export default {
			onSession({ type }) { state = type; },
			onPrompt: () => ({ context: "it was " + state }),
			onToolCall({ tool }) {
				const [program] = tool.commands[0].argv;
				if (program === "crash") throw new Error("oops");
				return program === "rm" ? { decision: "ask", reason: "deletes" } : { command: "ls -a" };
			},
			onToolResult({ text }) {
				if (text === "crash, key") throw new Error("oops");
				return text.replace("key", "***");
			},
		};`, guests.Keys{"hooks": []string{"onSession", "onPrompt", "onToolCall", "onToolResult"}, "uses": []string{"tools.rewrite"}, "required": true}), nil)
	check(t, err)
	session := patchbay.Session{ID: "1", Assistant: "mine", Cwd: "/project"}
	shell := func(line string) patchbay.ToolCall {
		return patchbay.ToolCall{Name: "sh", Kind: "shell", Input: map[string]string{"command": line}}
	}
	expect := func(got, want string) {
		t.Helper()
		if !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	call := func(line string) string {
		v, _ := host.CheckToolCall(ctx, session, shell(line))
		return v.Decision + " " + v.Reason + string(v.Input)
	}
	result := func(text string) string {
		seen, v, _ := host.CheckToolResult(ctx, session, shell("ls"), text)
		return "[" + seen + "] " + v.Decision
	}

	check(t, host.ReportSession(ctx, session, "started"))
	check(t, host.Settle(ctx))
	v, err := host.CheckPrompt(ctx, session, "hello")
	check(t, err)
	expect(v.Context, "it was started")
	expect(call("rm x"), "ask deletes")
	expect(call("ls"), `none {"command":"ls -a"}`)
	expect(result("a key"), "[a ***] none")
	expect(call("crash"), "deny the required plugin guard could not check this")
	expect(result("crash, key"), "[] deny")

	check(t, host.Require("guard", false))
	expect(call("crash"), "none")
	check(t, host.Close())
	expect(call("ls"), "deny")
	expect(result("a key"), "[] deny")
}
