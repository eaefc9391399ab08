package guard_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/internal/dev/served"
	marker "github.com/patchbay-host/patchbay/internal/guard/required"
	"github.com/patchbay-host/patchbay/registry/approval"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// checks has a way to reach each hook that an assistant waits for.
var checks = map[string]func(rig, string) client.Verdict{
	"onPrompt":     rig.prompt,
	"onToolCall":   func(r rig, text string) client.Verdict { return r.call(shell(text)) },
	"onToolResult": rig.result,
}

func (r rig) require(id string, required bool) {
	r.Helper()
	_, err := r.Owner.PluginsRequire(r.Context(), client.PluginsRequireInput{ID: id, Required: required})
	r.Check(err)
}

func TestOnlyARequiredPluginFailsClosed(t *testing.T) {
	for hook, check := range checks {
		badReply := "not a verdict"
		if hook == "onToolResult" {
			badReply = "is not one of onToolResult"
		}
		for because, body := range map[string]string{
			"oops":   `throw new Error("oops");`,
			"budget": `for (;;);`,
			badReply: `return { block: true };`,
		} {
			t.Run(hook+"/"+because, func(t *testing.T) {
				limits := map[string]int64{}
				if because == "budget" {
					limits["hookBudgetMs"] = 300
				}
				r := newRig(t, limits)
				r.Guard("faulty", hook, body, nil)
				open := check(r, "text")
				r.expect(open, "none", "", "")
				r.expectSkipped(open, "faulty", because)

				r.require("faulty", true)
				closed := check(r, "text")
				r.expect(closed, "deny", "faulty", "the required plugin faulty could not check this")
				equal(t, closed.Text, (*string)(nil))
			})
		}
	}
}

func TestASuspendedRequiredPluginDenies(t *testing.T) {
	r := newRig(t, map[string]int64{"hookBudgetMs": 300, "overrunsToSuspend": 1})
	r.Guard("spinner", "onToolCall", `while (tool.command === "spin");`, required)
	r.call(shell("spin"))
	r.expect(r.call(shell("ls")), "deny", "spinner", "suspended")
}

func TestPastTheLimitNothingIsCut(t *testing.T) {
	for hook, check := range checks {
		t.Run(hook, func(t *testing.T) {
			r := newRig(t, map[string]int64{"guardBytes": 1000})
			r.Guard("reader", hook, "", nil)
			large := strings.Repeat("x", 1000)
			r.expectSkipped(check(r, large), "reader", "at most 1000")
			r.require("reader", true)
			r.expect(check(r, large), "deny", "reader", "at most 1000")
			r.expect(check(r, "small"), "none", "", "")
		})
	}
}

func TestACallWaitsForPluginsThatAreLoading(t *testing.T) {
	r := newRig(t, map[string]int64{"guardMs": 60_000})
	r.Guard("strict", "onToolCall", `return { decision: "deny", reason: "awake" };`, nil)
	r.Restart()
	r.expect(r.call(shell("ls")), "deny", "strict", "awake")
}

func TestTheWaitForLoadingIsBounded(t *testing.T) {
	for _, isRequired := range []bool{false, true} {
		r := newRig(t, nil)
		r.Station.Host.Expect([]pipeline.Expected{{ID: "slow", Required: isRequired, Hooks: []string{"onPrompt"}, Loading: true}})
		r.expect(r.call(shell("ls")), "none", "", "") // a hook that it lacks does not wait

		answered := make(chan client.Verdict, 1)
		go func() {
			v, _ := r.Client.GuardPrompt(t.Context(), client.GuardPromptInput{Session: session, Text: "hello"})
			answered <- v
		}()
		for len(answered) == 0 {
			r.Clock.Advance(time.Second)
		}
		v := <-answered
		r.expectSkipped(v, "slow", "still loading")
		equal(t, v.Decision == "deny", isRequired)
	}
}

func TestARequiredPluginThatCannotLoadDenies(t *testing.T) {
	r := newRig(t, map[string]int64{"guardMs": 60_000})
	r.Guard("lost", "onToolCall", "", required)
	r.Check(r.Close())
	r.Check(os.RemoveAll(filepath.Join(r.Config.Home, "plugins")))
	r.Restart()
	r.expect(r.call(shell("ls")), "deny", "lost", "did not load")
	r.expect(r.prompt("hello"), "none", "", "")
}

func TestTheOwnerDecidesWhatIsRequired(t *testing.T) {
	r := newRig(t, nil)
	expect := func(want bool) {
		t.Helper()
		equal(t, marker.Any(r.Socket), want)
		equal(t, r.prompt("hello").Decision == "deny", want)
	}
	r.Guard("faulty", "onPrompt", `throw 1;`, required, "required")
	expect(false)
	r.require("faulty", true)
	expect(true)
	r.Guard("faulty", "onPrompt", `throw 2;`, guests.Keys{"version": "2.0.0"}) // an update cannot drop it
	expect(true)
	r.Restart()
	expect(true)

	_, err := r.Owner.PluginsDisable(t.Context(), client.PluginsDisableInput{ID: "faulty"})
	r.Check(err)
	expect(false)
	_, err = r.Owner.PluginsEnable(t.Context(), client.PluginsEnableInput{ID: "faulty"})
	r.Check(err)
	expect(true)
	r.require("faulty", false)
	expect(false)
	r.require("faulty", true)
	_, err = r.Owner.PluginsDelete(t.Context(), client.PluginsDeleteInput{ID: "faulty"})
	r.Check(err)
	expect(false)
}

func TestNoClientRemovesARequiredPlugin(t *testing.T) {
	r := newRig(t, nil)
	r.Guard("strict", "onToolCall", `return { decision: "deny", reason: "still here" };`, required)
	defer r.Approvals.Delegate(func(context.Context, approval.Request) approval.Decision { return approval.Decision{Approved: true} })()
	ctx := t.Context()
	for _, id := range []string{"strict", "STRICT"} {
		_, deleting := r.Client.PluginsDelete(ctx, client.PluginsDeleteInput{ID: id})
		_, replacing := r.Client.PluginsInstall(ctx, client.PluginsInstallInput{Path: r.Save(served.Hook(id, "onToolCall", "", nil))})
		_, disabling := r.Client.PluginsDisable(ctx, client.PluginsDisableInput{ID: id})
		_, relaxing := r.Client.PluginsRequire(ctx, client.PluginsRequireInput{ID: id})
		for i, err := range []error{deleting, replacing, disabling, relaxing} {
			if err == nil || id == "strict" && abi.CodeOf(err) != abi.PermissionDenied {
				t.Errorf("way %d with %s: %v", i, id, err)
			}
		}
	}
	r.expect(r.call(shell("ls")), "deny", "strict", "still here")
}
