package guard_test

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/store"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// firstMatch answers at the first command that one of its rules objects to.
const firstMatch = `for (const { program, from } of tool.commands ?? []) {
	if (program === "drop" || program === "rm") return { decision: "deny", rule: program, reason: "no " + program };
	if (program === "deploy") return { decision: "ask", rule: "deploy", reason: "really?" };
	if (program === "load" && from?.some((i) => tool.commands[i].program === "fetch")) return { decision: "deny", rule: "piped", reason: "no pipe" };
}`

const noRules = `if (tool.command.includes("bad")) return { decision: "deny", reason: "it is bad" };`

func (r rig) allow(call string, always bool) client.ExceptionsAllowOutput {
	r.Helper()
	done, err := r.Owner.ExceptionsAllow(r.Context(), client.ExceptionsAllowInput{Call: call, Always: &always})
	r.Check(err)
	return done
}

func (r rig) allowRule(plugin, rule string, in client.ExceptionsAddInput) client.ExceptionsAddOutput {
	r.Helper()
	in.Plugin, in.Rule = plugin, rule
	added, err := r.Owner.ExceptionsAdd(r.Context(), in)
	r.Check(err)
	return added
}

var inProject = client.ExceptionsAddInput{WorkspaceOf: "/project"}

func (r rig) callIn(cwd, line string) client.Verdict {
	r.Helper()
	v, err := r.toolCall(client.GuardToolCallInput{Session: client.AssistantSession{ID: cwd, Assistant: "claude", Cwd: cwd}, Tool: shell(line), Asks: new(true)})
	r.Check(err)
	return v
}

func (r rig) exceptions() client.ExceptionsListOutput {
	r.Helper()
	list, err := r.Owner.ExceptionsList(r.Context())
	r.Check(err)
	return list
}

func (r rig) pause(length time.Duration, plugins ...string) error {
	_, err := r.Owner.ExceptionsPause(r.Context(), client.ExceptionsPauseInput{Plugins: plugins, ForMs: length.Milliseconds()})
	return err
}

func (r rig) expectError(err error, part string) {
	r.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		r.Errorf("got %v, want an error with %q", err, part)
	}
}

func TestOnceIsForThatCallAndOneTime(t *testing.T) {
	r := newRig(t, nil)
	r.Guard("g", "onToolCall", noRules, required)
	long := "bad " + strings.Repeat("x", 600) // which the activity cuts
	stop := r.call(shell(long))
	r.expect(stop, "deny", "g", "it is bad")
	r.Restart()
	r.allow(stop.Call, false)
	r.allow(stop.Call, false)
	r.Restart()

	r.expect(r.call(shell(long+"y")), "deny", "g", "")
	r.expect(r.callIn("/other", long), "deny", "g", "")
	r.expect(r.call(client.ToolRequest{Name: "Bash", Input: json.RawMessage(`{"command": "` + long + `", "dangerouslyDisableSandbox": true}`)}), "deny", "g", "")
	explained, err := r.Client.GuardExplain(t.Context(), client.GuardExplainInput{Line: long, Cwd: "/project"})
	r.Check(err)
	equal(t, []any{explained.Verdict.Decision, len(explained.Exceptions)}, []any{"none", 1})

	retry := client.ToolRequest{ID: "another", Name: "Bash", Input: json.RawMessage(`{"description": "again", "timeout": 9, "command": "` + long + `"}`)}
	var passed atomic.Int64
	var retries sync.WaitGroup
	for range 8 {
		retries.Go(func() {
			if v, err := r.toolCall(client.GuardToolCallInput{Session: session, Tool: retry}); err != nil || v.Decision != "deny" {
				passed.Add(1)
			}
		})
	}
	retries.Wait()
	equal(t, passed.Load(), int64(1))
	r.Restart()
	r.expect(r.call(retry), "deny", "g", "it is bad")

	r.allow(stop.Call, false)
	r.Clock.Advance(10 * time.Minute)
	r.expect(r.call(retry), "deny", "g", "it is bad")
	equal(t, len(r.exceptions().Exceptions), 0)
}

func TestAnExceptionRemovesOnlyOneObjection(t *testing.T) {
	r := newRig(t, nil)
	r.Guard("first", "onToolCall", firstMatch, nil)
	r.Guard("other", "onToolCall", noRules, nil)
	r.Guard("whole", "onToolCall", `if (tool.command === "two") return { decision: "deny", rule: "a", reason: "A", also: [{ decision: "ask", rule: "b", reason: "B" }] };`, nil)

	stop := r.call(shell("drop bad"))
	equal(t, len(r.allow(stop.Call, false).Standing), 1)
	r.expect(r.call(shell("drop bad")), "deny", "other", "it is bad")
	equal(t, len(r.allow(stop.Call, false).Standing), 0) // so the first was not used up
	r.expect(r.call(shell("drop bad")), "none", "", "")
	equal(t, len(r.exceptions().Exceptions), 0)

	r.allowRule("whole", "a", inProject)
	r.expect(r.call(shell("two")), "ask", "whole", "B")

	r.allowRule("FIRST", "drop", inProject)
	r.expect(r.call(shell("drop a && ls | load")), "none", "", "")
	r.expect(r.call(shell("drop a; sh -c 'rm b'")), "deny", "first", "no rm")
	r.expect(r.call(shell("drop a; fetch | load")), "deny", "first", "no pipe")
	hidden := r.call(shell("drop a; deploy"))
	r.expect(hidden, "ask", "first", "really?")
	r.allow(hidden.Call, false)
	r.expect(r.call(shell("drop a; deploy")), "none", "", "")
	r.expect(r.call(shell("drop a; deploy")), "ask", "first", "really?")
}

func TestAnExceptionAllowsNothingAndKeepsAChange(t *testing.T) {
	r := newRig(t, nil)
	r.Guard("g", "onToolCall", firstMatch, nil)
	r.Guard("eager", "onToolCall", `return { decision: "allow" };`, mayAllow)
	r.Guard("careful", "onToolCall", `if (tool.command === "drop x") return { command: "drop x --safely" };`, mayChange)
	r.allow(r.call(shell("drop x")).Call, false)
	v := r.call(shell("drop x"))
	equal(t, []string{v.Decision, v.Command}, []string{"none", "drop x --safely"})
	r.expect(r.call(shell("drop x")), "deny", "g", "no drop")
}

func TestARuleIsExceptedOnlyWithinItsFolder(t *testing.T) {
	r := newRig(t, nil)
	r.Guard("g", "onToolCall", firstMatch, nil)
	top := t.TempDir()
	shop, link := filepath.Join(top, "shop"), filepath.Join(top, "link")
	r.Check(os.MkdirAll(filepath.Join(shop, "build"), 0o700))
	r.Check(os.MkdirAll(filepath.Join(top, "shop2"), 0o700))
	r.Check(os.Symlink(shop, link))
	r.Check(os.Symlink(filepath.Join(top, "shop2"), filepath.Join(shop, "out")))
	r.allowRule("g", "drop", client.ExceptionsAddInput{WorkspaceOf: link, ForMs: new(time.Hour.Milliseconds())})
	r.allowRule("g", "rm", client.ExceptionsAddInput{Path: filepath.Join(link, "build")})
	for line, want := range map[string]string{
		"drop": "none", "cd build && drop 2>/dev/null": "none", "rm -r build/a": "none", "cd build; rm a": "none",
		"cd ../shop2 && drop": "deny", "drop; cd out; drop": "deny", `cd "$X" && drop`: "deny", "cd - && drop": "deny", "ssh prod drop": "deny",
		"drop -chdir=../shop2": "deny", "drop /srv/a.db": "deny", "drop ~/a.db": "deny", "cd build && drop ../a.db": "none",
		"drop > /srv/log": "deny", "rm a": "deny", "rm build/a ../shop2/a": "deny", "rm build/$X/a": "deny",
		"drop 2>&1 | tail": "none", "drop > /tmp/log": "none", "drop | tee /tmp/log": "none", "rm build/a 2>/dev/null && echo done": "none",
		"rm /tmp/log": "deny", "rm /tmp/log > /tmp/log": "deny", "drop; cp a /tmp/log": "deny",
		"docker compose exec -T db drop /data/a": "none", "sudo docker exec db sh -c 'ls /data; drop'": "none",
		"docker -H prod exec db drop": "deny", "docker --context prod compose exec db drop": "deny", "docker exec db ssh prod drop": "deny",
		"ssh prod docker exec db drop": "deny", "docker ps; ssh prod drop": "deny", "kubectl exec db -- drop": "deny",
		"docker compose -f ../shop2/c.yml exec db drop": "deny", "docker run -v /srv:/srv alpine drop": "deny",
	} {
		if got := r.callIn(link, line).Decision; got != want {
			t.Errorf("%s: %s, want %s", line, got, want)
		}
	}
	r.expect(r.callIn(filepath.Join(top, "shop2"), "drop"), "deny", "g", "")
	r.Clock.Advance(time.Hour)
	r.expect(r.callIn(shop, "drop"), "deny", "g", "")
}

func TestARuleIsExceptedForAFolderOutsideTheWorkspace(t *testing.T) {
	r := newRig(t, nil)
	r.Guard("g", "onToolCall", firstMatch, nil)
	stop := r.call(shell("rm -r /cache/a"))
	if warning := r.allowRule("g", "rm", inProject).Warning; !strings.HasPrefix(warning, "this does not cover call "+stop.Call) {
		t.Errorf("the warning is %q", warning)
	}
	r.expect(r.call(shell("rm -r /cache/a")), "deny", "g", "covers only calls that stay within /project")
	equal(t, r.allowRule("g", "rm", client.ExceptionsAddInput{Path: "/cache"}).Warning, "")
	r.expect(r.call(shell("rm -r /cache/a")), "none", "", "")
	r.expect(r.call(shell("rm -r /cache/a /other")), "deny", "g", "")
}

func TestAFullDiskLetsNoCallRunMoreOftenThanItWasAllowed(t *testing.T) {
	r := newRig(t, nil)
	r.Guard("g", "onToolCall", noRules, nil)
	r.allow(r.call(shell("bad")).Call, false)
	execute := func(statement string) {
		r.Check(r.Store.Later(t.Context(), func(tx *store.Tx) error { return tx.Exec(statement) }))
	}
	execute("PRAGMA max_page_count = 1") // where SQLite fails as it does on a full disk
	execute("CREATE TABLE ballast AS SELECT zeroblob(9000000)")
	r.expect(r.call(shell("bad")), "deny", "g", "")

	r.allow(r.call(shell("bad too")).Call, false)
	r.expect(r.call(shell("bad too")), "none", "", "")
	r.Restart()
	r.expect(r.call(shell("bad too")), "deny", "g", "")
}

func TestAnExceptionHidesNoOtherObjectionToAPrompt(t *testing.T) {
	r := newRig(t, nil)
	r.Guard("g", "onPrompt", `return { decision: "deny", rule: "a", reason: "A", also: [{ decision: "ask", rule: "b", reason: "B" }] };`, nil)
	r.allowRule("g", "a", inProject)
	r.expect(r.prompt("hello"), "deny", "g", "B")
	r.allowRule("g", "b", inProject)
	r.expect(r.prompt("hello"), "none", "", "")
}

func TestALinkedWorktreeHoldsItsHistory(t *testing.T) {
	r := newRig(t, nil)
	r.Guard("g", "onToolCall", `return { decision: "deny", rule: "all", reason: "no" };`, nil)
	top := t.TempDir()
	for _, args := range []string{"init main", "-C main -c user.name=a -c user.email=a@b commit --allow-empty -m a", "-C main worktree add ../linked"} {
		git := exec.CommandContext(t.Context(), "git", strings.Fields(args)...)
		git.Dir = top
		r.Check(git.Run())
	}
	linked := filepath.Join(top, "linked")
	r.allowRule("g", "all", client.ExceptionsAddInput{WorkspaceOf: linked})
	r.expect(r.callIn(linked, "git reset --hard"), "none", "", "")
	r.expect(r.callIn(linked, "git -C ../main reset --hard"), "deny", "g", "")
	r.expect(r.callIn(linked, "rm -r ../main/.git"), "deny", "g", "")
}

func TestAlwaysGoesByRuleOrElseByTheCall(t *testing.T) {
	r := newRig(t, nil)
	r.Guard("g", "onToolCall", firstMatch, nil)
	r.Guard("other", "onToolCall", noRules, nil)
	made := r.allow(r.call(shell("drop bad")).Call, true).Exceptions
	equal(t, []string{made[0].Covers, made[1].Covers}, []string{"g/drop stops no call that stays within /project", "other never stops exactly this, in /project: Bash drop bad"})
	r.allow(r.call(shell("rm /elsewhere/a")).Call, true)
	for range 2 {
		for line, want := range map[string]string{"drop bad": "none", "drop more": "none", "drop bad too": "deny", "rm /elsewhere/a": "none", "rm a": "deny"} {
			equal(t, line+r.call(shell(line)).Decision, line+want)
		}
		r.Restart()
	}
	status, err := r.Client.HostStatus(t.Context())
	r.Check(err)
	equal(t, status.Exceptions[1].Covers, "other never stops one exact call in /project")

	_, err = r.Owner.ExceptionsAllow(t.Context(), client.ExceptionsAllowInput{Call: r.call(shell("rm a")).Call, Always: new(true), Covers: []string{"less"}})
	r.expectError(err, "has changed since it was shown")
}

func TestAPromptIsAllowedOnceAndNotStored(t *testing.T) {
	r := newJobRig(t, echoing)
	r.Guard("g", "onPrompt", `if (text.includes("tulip")) return { decision: "deny", reason: "a key" };`, nil)
	r.allow(r.prompt("a tulip").Call, false)
	r.expectNotStored("tulip")
	r.expect(r.prompt("two tulips"), "deny", "g", "")
	r.expect(r.prompt("a tulip"), "none", "", "")
	r.expect(r.prompt("a tulip"), "deny", "g", "")

	r.expectFailed(r.run("my tulip"), "a key")
	last, err := r.Owner.ExceptionsPreview(t.Context(), client.ExceptionsPreviewInput{})
	r.Check(err)
	r.allow(last.Call.Call, false)
	equal(t, string(r.run("my tulip").Job.Status), "completed")
	r.expectFailed(r.run("my tulip"), "a key")
}

func TestAFailureIsLiftedOnceOrByAPause(t *testing.T) {
	r := newRig(t, nil)
	r.Guard("broken", "onToolCall", `throw new Error("oops");`, required)
	r.Guard("g", "onToolCall", noRules, nil)
	stop := r.call(shell("ls"))
	_, err := r.Owner.ExceptionsAllow(t.Context(), client.ExceptionsAllowInput{Call: stop.Call, Always: new(true)})
	r.expectError(err, "patchbay pause broken")
	r.allow(stop.Call, false)
	r.expect(r.call(shell("ls")), "none", "", "")
	r.expect(r.call(shell("ls")), "deny", "broken", "oops")

	r.expectError(r.pause(time.Minute, "brokn"), "did you mean broken?")
	r.expectError(r.pause(9*time.Hour), "at most 8 hours")
	r.Check(r.pause(time.Minute, "broken"))
	r.Restart()
	equal(t, r.call(shell("ls")), client.Verdict{Decision: "none"})
	r.expect(r.call(shell("bad")), "deny", "g", "")
	r.Clock.Advance(time.Minute)
	r.expect(r.call(shell("ls")), "deny", "broken", "oops")

	r.Check(r.pause(time.Hour))
	r.expect(r.call(shell("bad")), "none", "", "")
	_, err = r.Owner.ExceptionsResume(t.Context())
	r.Check(err)
	r.expect(r.call(shell("ls")), "deny", "broken", "oops")
}

func TestAPauseLeaksNoKeyInAResult(t *testing.T) {
	r := newRig(t, nil)
	r.Guard("masker", "onToolResult", `if (text.includes("crash")) throw new Error("oops"); return text.replace("hunter2", "***");`, required)
	r.Check(r.pause(time.Hour))
	equal(t, *r.result("hunter2").Text, "***")
	key := "ghp_" + rand.Text() + rand.Text()[:10]
	v := r.result("crash " + key)
	if v.Decision != "none" || v.Text == nil || strings.Contains(*v.Text, key) {
		t.Errorf("got %+v", v)
	}
}

func TestExceptionsAreTheOwnersAndEndWithTheirPlugin(t *testing.T) {
	r := newRig(t, nil)
	r.Guard("g", "onToolCall", firstMatch, nil)
	stop := r.call(shell("drop"))
	_, err := r.Client.ExceptionsAllow(t.Context(), client.ExceptionsAllowInput{Call: stop.Call})
	equal(t, abi.CodeOf(err), abi.PermissionDenied)
	equal(t, r.allowRule("g", "dorp", inProject).Warning, "g has not lately named a rule dorp; did you mean drop?")
	equal(t, r.allowRule("g", "drop", inProject).Warning, "")
	r.Check(r.pause(time.Hour, "g"))

	r.Clock.Advance(time.Second)
	r.Guard("g", "onToolCall", firstMatch+"// from another folder", nil)
	_, err = r.Owner.ExceptionsAllow(t.Context(), client.ExceptionsAllowInput{Call: stop.Call})
	r.expectError(err, "has been replaced")
	r.expect(r.call(shell("drop")), "deny", "g", "")

	r.allowRule("g", "drop", inProject)
	r.Check(r.Owner.Invoke(t.Context(), client.Desktop(), client.Host, "plugins.delete", map[string]string{"id": "g"}, new(any)))
	equal(t, r.exceptions(), client.ExceptionsListOutput{Exceptions: []client.Exception{}, Pauses: []client.Exception{}})
	r.Restart()
	equal(t, len(r.exceptions().Exceptions), 0)
}
