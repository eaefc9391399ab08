package hook

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/internal/dev/served"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
)

var stops = map[string]string{claude: "Stop", codex: "Stop", gemini: "AfterAgent"}

// helped is a host, and a workspace that has some commands.
type helped struct {
	*served.Host
	workspace string
}

func newHelped(t *testing.T, commands map[string]pipeline.Command, files map[string]string) helped {
	return newHelpedWith(t, station.Config{}, commands, files)
}

func newHelpedWith(t *testing.T, config station.Config, commands map[string]pipeline.Command, files map[string]string) helped {
	workspace, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	check(t, os.CopyFS(workspace, guests.Files(files)))
	config.Commands = func(string) map[string]pipeline.Command { return commands }
	return helped{served.Start(t, map[string]int64{"turnLookMs": 300_000}, config), workspace}
}

func (h helped) plugin(id, source string, hooks ...string) {
	h.Install(guests.Script(id, "export default {"+source+"};", guests.Keys{"hooks": hooks, "uses": []string{"project.run"}}))
}

func (h helped) event(assistant, name string, members object) string {
	e := object{"hook_event_name": name, "session_id": assistant, "cwd": h.workspace}
	maps.Copy(e, members)
	encoded, _ := json.Marshal(e)
	return string(encoded)
}

// answer is what the hook has printed.
type answer struct {
	Decision, Reason, SystemMessage string
	HookSpecificOutput              struct {
		AdditionalContext string
		UpdatedToolOutput struct{ Stdout string }
	}
}

func (a answer) context() string { return a.HookSpecificOutput.AdditionalContext }

func (h helped) send(assistant, name string, members object) (a answer) {
	h.Helper()
	o := run(h.Socket, h.event(assistant, name, members), assistant)
	if o.code != 0 || o.stdout != "" && json.Unmarshal([]byte(o.stdout), &a) != nil {
		h.Fatalf("%s: %+v", name, o)
	}
	return a
}

func (h helped) prompt(assistant, text string) answer {
	return h.send(assistant, events[assistant].prompt, object{"prompt": text})
}

func bash(line, output string) object {
	return object{"tool_name": "Bash", "tool_input": object{"command": line}, "tool_response": object{"stdout": output}}
}

func (h helped) same(got, want any) {
	h.Helper()
	if got != want {
		h.Errorf("got %+v, want %+v", got, want)
	}
}

func (h helped) has(text string, parts ...string) {
	h.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			h.Errorf("%q is not in %q", part, text)
		}
	}
}

func TestContextFromTheStartOutlastsCompaction(t *testing.T) {
	h := newHelped(t, nil, nil)
	h.plugin("greeter", `onSessionStart: ({ source }) => ({ context: "from " + source })`, "onSessionStart")
	for given, want := range map[string]string{"startup": "startup", "clear": "startup", "resume": "resume", "compact": "compact"} {
		for _, assistant := range []string{claude, codex} {
			h.same(h.send(assistant, "SessionStart", object{"source": given}).context(), "from "+want)
			h.same(h.prompt(assistant, "hello"), answer{})
		}
	}
	h.same(h.send(gemini, "SessionStart", object{"source": "startup"}).context(), "from startup")
	h.same(h.prompt(gemini, "first"), answer{})
	h.same(h.prompt(gemini, "second").context(), "from startup")
	h.same(h.send(gemini, "BeforeAgent", object{"prompt": "hello", "session_id": "older than the host"}).context(), "from resume")
}

func TestATurnEndsAfterThreeRoundsWhateverComesBetween(t *testing.T) {
	h := newHelped(t, nil, nil)
	h.plugin("nag", `onStop: ({ round, text }) => ({ decision: "continue", reason: round + " " + text + "\nmore" })`, "onStop")
	for assistant, stop := range stops {
		for range 2 {
			h.prompt(assistant, "work")
			answers := ""
			for round := range 3 {
				answers += "said\n"
				a := h.send(assistant, stop, object{"last_assistant_message": "said", "prompt_response": strings.TrimSpace(answers)})
				h.same(a, answer{Decision: "block", Reason: fmt.Sprintf("patchbay (nag): %d said\nmore", round)})
				switch assistant {
				case claude:
					h.prompt(claude, "<task-notification>done")
				case codex:
					h.send(codex, "UserPromptSubmit", object{"prompt": "a subagent's task", "agent_id": "a1"})
					h.same(h.send(codex, "Stop", object{"agent_id": "a1"}), answer{})
					h.same(h.send(codex, "SubagentStop", nil), answer{})
				case gemini:
					h.prompt(gemini, a.Reason)
				}
			}
			h.same(h.send(assistant, stop, object{"last_assistant_message": nil}), answer{
				SystemMessage: "patchbay: the turn has ended after 3 more rounds, and the work is not done. nag: 3",
			})
		}
	}
}

func TestARequiredPluginThatFailsTrapsNoSession(t *testing.T) {
	h := newHelped(t, nil, nil)
	source := `export default { onStop() { throw new Error("a bug"); }, onSessionStart: () => ({ decision: "deny" }) };`
	h.Install(guests.Script("broken", source, guests.Keys{"hooks": []string{"onStop", "onSessionStart"}, "required": true}))
	for name, cause := range map[string]string{"Stop": "a bug", "SessionStart": "decision"} {
		a := h.send(claude, name, nil)
		h.same(a.Decision, "")
		h.has(a.SystemMessage, "broken was skipped", cause)
	}
}

func TestAdviceIsMaskedAndSharesItsLimit(t *testing.T) {
	h := newHelped(t, nil, map[string]string{".env": "API_TOKEN=" + madeUpKey()[4:]})
	h.plugin("long", `onToolResult: () => ({ context: "first " + "é".repeat(20000) + " last" })`, "onToolResult")
	h.plugin("short", `onToolResult: () => ({ text: "", context: "use `+madeUpKey()[4:]+` now" })`, "onToolResult")
	a := h.send(claude, "PostToolUse", bash("ls", "listed"))
	h.has(a.context(), "first é", "é last", "use [redacted-by-patchbay:", "] now", "stands for a secret")
	h.same(len(a.context()) < 10_000, true)
	h.same(h.send(codex, "PostToolUse", bash("ls", "listed")).Reason, "(no output)")
	h.has(h.send(claude, "PostToolUseFailure", object{"tool_name": "Bash", "error": "failed"}).context(), "first é")
}

func TestContextLeavesAResultMasked(t *testing.T) {
	h := newHelped(t, nil, nil)
	source := `export default { onToolResult({ bridge }) { bridge.call("secrets.mask"); return { context: "checked" }; } };`
	h.Install(guests.Script("masker", source, guests.Keys{"hooks": []string{"onToolResult"}, "uses": []string{"secrets.mask"}}))
	a := h.send(claude, "PostToolUse", bash("ls", "a "+madeUpKey()))
	h.same(a.HookSpecificOutput.UpdatedToolOutput.Stdout, "a [redacted-by-patchbay:github-pat]")
	h.has(a.context(), "checked")
}

func TestUsageIsThatOfTheLastAnswer(t *testing.T) {
	h := newHelped(t, nil, map[string]string{
		claude: `{"message": {"usage": {"input_tokens": 9}}}
			{"message": {"usage": {"input_tokens": 1, "cache_creation_input_tokens": 2, "cache_read_input_tokens": 7, "output_tokens": 5}}}
			{"message": "other"}`,
		codex:  `{"payload": {"info": {"last_token_usage": {"input_tokens": 10, "cached_input_tokens": 7, "output_tokens": 5}}}}` + "\r\n{",
		gemini: `{"tokens": {"input": 10, "cached": 7, "output": 3, "thoughts": 2}}`,
		"far":  `{"message": {"usage": {"input_tokens": 9}}}` + strings.Repeat("\n"+strings.Repeat(" ", 1<<10), 1<<10),
	})
	check(t, syscall.Mkfifo(filepath.Join(h.workspace, "pipe"), 0o600))
	h.plugin("meter", `onStop: ({ usage }) => ({ decision: "continue", reason: JSON.stringify(usage) ?? "absent" })`, "onStop")
	usageIn := func(assistant, file string) string {
		h.prompt(assistant, "work")
		return h.send(assistant, stops[assistant], object{"transcript_path": filepath.Join(h.workspace, file)}).Reason
	}
	for assistant := range stops {
		h.same(usageIn(assistant, assistant), `patchbay (meter): {"inputTokens":10,"cachedTokens":7,"outputTokens":5}`)
	}
	for _, file := range []string{"far", "pipe", "missing", ".", codex} {
		h.same(usageIn(claude, file), "patchbay (meter): absent")
	}
}

func TestChangedHasWhatATurnReallyChanged(t *testing.T) {
	h := newHelped(t, nil, map[string]string{"kept": "", "dirty": "", "gone": "", ".gitignore": "*.o\n"})
	sh := func(line string) {
		cmd := exec.Command("sh", "-c", line)
		cmd.Dir = h.workspace
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	const commit = "git add -A && git -c user.name=a -c user.email=a@example.com commit -qm all"
	sh("git init -q && " + commit + " && echo earlier > dirty")
	h.plugin("lister", `onStop: ({ session, changed, opaque, unchanged }) => ({
		decision: "continue", reason: [...changed, opaque && "opaque", unchanged && "unchanged", "."].filter(Boolean).join(" ").replaceAll(session.workspace, ""),
	})`, "onStop")
	expect := func(want string) {
		t.Helper()
		h.same(h.send(codex, "Stop", nil).Reason, "patchbay (lister): "+want)
	}
	for _, c := range []struct{ shown, runs, want string }{
		{"echo a > refused", "true", "."},
		{"echo a > patched", "echo a > patched", "/patched ."},
		{"./script", "touch built.o", "."},
		{"./script", "rm gone; mkdir new; touch new/a new/b.o; echo later >> dirty", "/dirty /gone /new/a ."},
		{"./script", "touch hidden; " + commit, "opaque ."},
	} {
		h.prompt(codex, "work")
		h.send(codex, "PreToolUse", bash(c.shown, ""))
		sh(c.runs)
		expect(c.want)
		expect(strings.TrimSuffix(c.want, ".") + "unchanged .")
	}

	h.prompt(codex, "work")
	h.send(codex, "PostToolUse", bash("touch a /elsewhere", ""))
	h.prompt(codex, "typed in the middle of the turn")
	expect("/a .")
}

func TestOnSessionSaysWhatASessionWaitsFor(t *testing.T) {
	h := newHelped(t, nil, nil)
	h.plugin("watcher", `
		onSession({ type, waitingFor }) { if (type === "waiting") tell(waitingFor); },
		onStop: async () => ({ decision: "continue", reason: JSON.stringify(await told) }),
		onPrompt() { told = new Promise((resolve) => (tell = resolve)); },
	}; let told, tell; void {`, "onSession", "onStop", "onPrompt")
	h.prompt(claude, "work")
	call := bash("ls", "")
	call["tool_use_id"] = "call-1"
	h.send(claude, "PreToolUse", call)
	h.send(claude, "PermissionRequest", bash("ls", ""))
	h.same(h.send(claude, "Stop", nil).Reason, `patchbay (watcher): {"kind":"permission","tool":"Bash","toolId":"call-1"}`)
}

// madeUpKey is in two parts, for scanners of source code.
func madeUpKey() string {
	return "ghp_" + strings.Join([]string{"aB3dE5gH7jK9mN1pQ3", "sT5vX7zA9cE1gI3kM5"}, "")
}
