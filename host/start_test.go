package host_test

import (
	"strings"
	"testing"
	"time"

	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
)

func (r *rig) said(want string) {
	r.t.Helper()
	r.settle()
	r.equal(strings.Join(r.log("p"), "; "), want)
}

func TestEachInstanceStartsOnceAndFirst(t *testing.T) {
	r := newRig(t, nil)
	const source = `export default {
		onStart({bridge}) { console.log("start", bridge.call("storage.get", {key: "k"}).found) },
		onConnect() { console.log("connect") },
	}`
	k := keys{"uses": []string{"storage.get"}}
	r.script("p", source, k)
	r.said("start false; connect")
	r.check(r.Host.SetSettings("p", nil))
	r.said("start false; connect; connect")
	r.load(guests.Script("p", source, k), host.Options{Replace: true})
	r.said("start false; connect; connect; start false; connect")
}

func TestStartWaitsUntilThePluginCanWork(t *testing.T) {
	r := newRig(t, nil)
	r.script("p", `export default { onStart({config}) { console.log(config.settings.repo) } }`,
		keys{"settings": []keys{{"key": "repo", "required": true}}})
	r.said("")
	for _, repo := range []string{"a/b", "c/d"} {
		r.check(r.Host.SetSettings("p", map[string]string{"repo": repo}))
		r.said("a/b")
	}
}

func TestAStartThatCrashesIsNotRepeatedForEver(t *testing.T) {
	r := newRig(t, limits{"hookBudgetMs": 200})
	r.script("p", `export default { onStart() { console.log("start"); for (;;); } }`, nil)
	r.settle()
	r.equal(r.Host.Plugins()[0].State, host.Suspended)
	r.equal(strings.Count(strings.Join(r.log("p"), "\n")+"\n", "start\n"), 3)
}

const slowEvent = `export default {
	events: ["boot.click"], commands: ["caption.show"],
	async onEvent() {
		await new Promise((resolve) => setTimeout(resolve, DELAY));
		return { commands: [{ name: "caption.show", fields: { text: "done" } }] };
	},
	onTurnInput: () => "seen",
}`

func TestAnEventsHookMayCarryOn(t *testing.T) {
	r := newRig(t, limits{"hookBudgetMs": 300})
	r.script("p", strings.Replace(slowEvent, "DELAY", "20000", 1), nil)
	r.raise("boot.click")
	r.turn("text", "seen", "p:rewrote")
	r.equal(len(r.shown()), 0)
	r.advance(20 * time.Second)
	r.equal(strings.Join(r.shown(), ""), "done")
	r.said("")
}

func TestAnEventsHookThatNeverEndsIsGivenUp(t *testing.T) {
	r := newRig(t, limits{"hookBudgetMs": 300})
	r.script("p", strings.Replace(slowEvent, "DELAY", "90000", 1), nil)
	r.raise("boot.click")
	r.advance(2 * time.Minute)
	r.said("onEvent: plugin p did not finish onEvent within 1m0s")
	r.equal(len(r.shown()), 0)
}
