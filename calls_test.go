package patchbay_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
)

const asksAboutAll = `export default { onToolCall: () => ({ decision: "ask", reason: "woken" }) };`

func wanting(calls guests.Keys) guests.Keys {
	return guests.Keys{"hooks": []string{"onToolCall"}, "calls": calls}
}

func decisionOn(t *testing.T, host *patchbay.Host, line string) string {
	t.Helper()
	call := patchbay.ToolCall{Name: "Bash", Input: map[string]string{"command": line}}
	verdict, err := host.CheckToolCall(t.Context(), patchbay.Session{ID: "one", Assistant: "mine", Cwd: "/nowhere/project"}, call)
	check(t, err)
	if len(verdict.Skipped) > 0 {
		t.Fatalf("%s: %v", line, verdict.Skipped)
	}
	return verdict.Decision
}

func TestAGuardIsWokenOnlyForTheCallsThatItWants(t *testing.T) {
	guests.NeedEngine(t)
	for _, c := range []struct {
		calls         guests.Keys
		woken, asleep []string
	}{
		{guests.Keys{"programs": []string{"git push", "npm"}}, []string{"sudo git -C x push", "ls; npm ci", `"$TOOL" x`, `ls "x`}, []string{"git status", "echo npm"}},
		{guests.Keys{"paths": []string{"db/**"}}, []string{"cat db/a", "rm -r .", `cat "$F"`}, []string{"cat src/a", "make"}},
		{guests.Keys{"effects": []string{"delete"}, "opaque": true}, []string{"mv a b", "make"}, []string{"touch a", "ls"}},
		{guests.Keys{"kinds": []string{"shell"}}, []string{"ls"}, nil},
		{guests.Keys{"kinds": []string{"mcp"}}, nil, []string{"rm a", `"$TOOL" x`}},
	} {
		host := open(t, patchbay.Config{})
		_, err := host.Load(t.Context(), guests.Script("guard", asksAboutAll, wanting(c.calls)), nil)
		check(t, err)
		for _, line := range slices.Concat(c.woken, c.asleep) {
			if woken := decisionOn(t, host, line) == "ask"; woken != slices.Contains(c.woken, line) {
				t.Errorf("with %v, woken is %t for %s", c.calls, woken, line)
			}
		}
	}
}

func TestWhatAGuardWantsFollowsAChangedCall(t *testing.T) {
	guests.NeedEngine(t)
	host := open(t, patchbay.Config{})
	_, err := host.Load(t.Context(), guests.Script("guard", asksAboutAll, wanting(guests.Keys{"programs": []string{"npm"}})), nil)
	check(t, err)
	const swaps = `export default { onToolCall: ({ tool }) => ({ command: { "npm ci": "pnpm i", yarn: "npm i" }[tool.command] }) };`
	_, err = host.Load(t.Context(), guests.Script("swaps", swaps, guests.Keys{"hooks": []string{"onToolCall"}, "uses": []string{"tools.rewrite"}}), nil)
	check(t, err)
	for line, want := range map[string]string{"npm ci": "none", "yarn": "ask"} {
		if got := decisionOn(t, host, line); got != want {
			t.Errorf("%s gives %s, and should give %s", line, got, want)
		}
	}
}

func TestAMistakeInTheWantedCallsFailsTheLoad(t *testing.T) {
	guests.NeedEngine(t)
	host := open(t, patchbay.Config{})
	for want, calls := range map[string]guests.Keys{
		"$.calls.kinds[0]":   {"kinds": []string{"shel"}},
		"$.calls.effects[0]": {"effects": []string{"remove"}},
		"$.calls.programs":   {"programs": []string{"rm -r"}},
		"$.calls.paths":      {"paths": []string{`db\x`}},
		"programs":           {"program": []string{"git"}},
		"wants no call":      {},
	} {
		if _, err := host.Load(t.Context(), guests.Script("guard", asksAboutAll, wanting(calls)), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gives %v, which should have %s", calls, err, want)
		}
	}
}
