package console

import (
	"testing"

	"github.com/patchbay-host/patchbay/internal/dev/guests"
)

const ruledGuard = `export default {
	onToolCall({ tool: { command } }) {
		if (command.includes("drop")) return { decision: "deny", rule: "drop", reason: "It loses <b>data</b>.", also: [] };
		if (command.includes("deploy")) return { decision: "ask", rule: "deploy", reason: "It goes live.", also: [] };
	},
}`

func TestOverrulingAGuard(t *testing.T) {
	guests.NeedEngine(t)
	h := newHost(t)
	h.load(guests.Script("ruled", ruledGuard, nil))
	expect := func(line, want string) {
		t.Helper()
		v, err := h.CheckToolCall(t.Context(), claudeSession, bash(line))
		check(t, err)
		if v.Decision != want {
			t.Fatalf("%s: %s, want %s", line, v.Decision, want)
		}
	}
	b := h.browse("/activity")

	expect("drop users", "deny")
	b.see("#call-1 .reason", "ruled/drop: It loses <b>data</b>.")
	b.press("#call-1 .overrule button", enter)
	b.see("#toast", "Allowed once")
	expect("drop users", "none")
	b.see("#call-2 .excepted", "An exception removed the deny by ruled/drop")
	expect("drop users", "deny")

	b.press("#call-3 .overrule a", enter)
	b.see("#covers", "ruled/drop stops no call that stays within /home/me/shop")
	b.audit("always", b.evaluate("location.pathname"))
	b.press("main .primary", enter)
	b.see("#exceptions li", "ruled/drop stops no call")
	expect("drop orders", "none")
	b.press("#exceptions li button", enter)
	b.see("#exceptions", "No exceptions")
	expect("drop orders", "deny")

	b.press("#pause button", enter)
	b.see("#paused", "Paused: every guard until")
	expect("drop orders", "none")
	b.audit("exceptions", "/activity/exceptions")
	b.press("#paused button", enter)
	b.until(`!document.getElementById("paused")`)
	expect("drop orders", "deny")

	h.callAndWait(codexSession, "make deploy")
	b.visit("/")
	b.press(".approval .always", enter)
	b.see("main", "This also approves the call")
	b.press("main .primary", enter)
	b.see("#exceptions li", "ruled/deploy stops no call that stays within /home/me/blog")
	b.until(`!document.querySelector("#approvals-link .count")`)

	b.press("#summary-link", enter)
	b.see("#totals", "8")
	b.see("#rules tbody tr", "ruled/drop")
	b.see("#rules tbody tr", "2 (1 by a lasting exception")
	b.audit("summary", "/activity/summary")
}
