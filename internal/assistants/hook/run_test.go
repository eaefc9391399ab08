package hook

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/sdk/client"
)

func script(line string, more ...string) pipeline.Command {
	return pipeline.Command{Run: append([]string{"sh", "-c", line, "sh"}, more...), Timeout: 5 * time.Minute}
}

// withRunner has a plugin that asks for the run that a result or an answer spells, and tells the outcome.
func withRunner(t *testing.T, commands map[string]pipeline.Command, files map[string]string) helped {
	h := newHelped(t, commands, files)
	h.plugin("runner", `
		onToolResult: ({ text, ran }) => (ran ? { context: JSON.stringify(ran) } : JSON.parse(text)),
		onStop: ({ text, ran }) => (ran ? { decision: "continue", reason: JSON.stringify(ran) } : JSON.parse(text)),
	`, "onToolResult", "onStop")
	return h
}

func (h helped) ask(name string, paths ...string) answer {
	request, _ := json.Marshal(object{"run": name, "paths": append([]string{}, paths...)})
	return h.send(claude, "PostToolUse", bash("ls", string(request)))
}

func (h helped) run(name string, paths ...string) (ran topics.Ran) {
	h.Helper()
	a := h.ask(name, paths...)
	if err := json.NewDecoder(strings.NewReader(a.context())).Decode(&ran); err != nil {
		h.Fatalf("%+v", a)
	}
	return ran
}

func TestACommandRunsInTheWorkspaceAndTheHookHearsHowItEnded(t *testing.T) {
	h := withRunner(t, map[string]pipeline.Command{
		"where":   script(`cat; pwd; printf '\033[31m%s\033[0m' "$MARK" >&2; exit 3`),
		"literal": {Run: []string{"echo", "$MARK;", "*"}},
		"missing": {Run: []string{"./no-such-program"}},
		"killed":  script("kill -9 $$"),
		"slow":    {Run: []string{"sleep", "600"}, Timeout: time.Millisecond},
	}, nil)
	t.Setenv("MARK", "the hook's")
	h.same(h.run("where"), topics.Ran{Name: "where", ExitCode: 3, Output: h.workspace + "\nthe hook's"})
	h.same(h.run("literal").Output, "$MARK; *\n")
	h.same(h.run("missing").ExitCode, int64(127))
	h.same(h.run("killed").ExitCode, int64(137))
	h.same(h.run("slow"), topics.Ran{Name: "slow", ExitCode: 124, TimedOut: true})
	h.has(h.send(codex, "Stop", object{"last_assistant_message": `{"run": "where"}`}).Reason, `"exitCode":3`)
	h.has(h.ask("rm").SystemMessage, `"rm" is no trusted command`, "killed, literal", "patchbay policy trust")
}

func TestACommandGetsOnlyItsOwnFilesOfTheWorkspace(t *testing.T) {
	lint, test := script(`printf '%s|' "$@"`, pipeline.PathsWord, "last"), script("echo tested")
	lint.Files, test.Files = []string{"**/*.ts"}, []string{"**/*.ts"}
	h := withRunner(t, map[string]pipeline.Command{"lint": lint, "test": test}, map[string]string{"-rf.ts": "", "@a.ts": "", "src/é $(x).ts": "", "a.md": ""})
	outside := filepath.Join(t.TempDir(), "outside.ts")
	check(t, os.WriteFile(outside, nil, 0o600))
	check(t, os.Symlink(outside, filepath.Join(h.workspace, "link.ts")))
	fromWorkspace, err := filepath.Rel(h.workspace, outside)
	check(t, err)
	leftOut := []string{"a.md", "deleted.ts", outside, fromWorkspace, "link.ts", "--fix"}

	h.same(h.run("lint", append(leftOut, "-rf.ts", "@a.ts", h.workspace+"/-rf.ts", "src/é $(x).ts")...).Output, "./-rf.ts|./@a.ts|src/é $(x).ts|last|")
	h.same(h.run("lint", leftOut...), topics.Ran{Name: "lint", Skipped: true})
	h.same(h.run("test", "a.md").Skipped, true)
	h.same(h.run("test", "deleted.ts").Output, "tested\n")
	h.has(h.ask("lint", strings.Fields(strings.Repeat("a.ts ", 1001))...).SystemMessage, "paths", "1000")
}

func TestOutputKeepsItsEndAndNoPartOfAKey(t *testing.T) {
	const kept = 6000
	after := " " + strings.Repeat("x", kept-30) + " the end"
	h := withRunner(t, map[string]pipeline.Command{"long": script("yes | head -c 3000000; cat end")}, map[string]string{"end": " " + madeUpKey() + after})
	h.same(h.run("long").Output, "…[redacted-by-patchbay:github-pat]"+after)
}

func TestRunsNeedTheirGrantAndComeToAnEnd(t *testing.T) {
	h := newHelped(t, map[string]pipeline.Command{"count": script("printf x >> counted")}, nil)
	h.Guard("ungranted", "onToolResult", `return { run: "count" };`, guests.Keys{"required": true})
	h.plugin("endless", `onStop: () => ({ run: "count" })`, "onStop")
	a := h.send(claude, "PostToolUse", bash("ls", "listed"))
	h.has(a.SystemMessage, "project.run")
	h.same(a.HookSpecificOutput.UpdatedToolOutput.Stdout, "")
	h.has(h.send(claude, "Stop", nil).SystemMessage, "at most 8 runs")
	counted, err := os.ReadFile(filepath.Join(h.workspace, "counted"))
	check(t, err)
	h.same(string(counted), "xxxxxxxx")
}

func TestALaterPluginSeesWhatAnEarlierOneWritesAfterARun(t *testing.T) {
	h := newHelped(t, map[string]pipeline.Command{"say": script("printf private")}, nil)
	h.plugin("adder", `onToolResult: ({ ran }) => (ran ? { text: ran.output + " words" } : { run: "say" })`, "onToolResult")
	h.plugin("hider", `onToolResult: ({ text, ran }) => text.replace("private", ran ? "another's run" : "***")`, "onToolResult")
	h.same(h.send(claude, "PostToolUse", bash("ls", "listed")).HookSpecificOutput.UpdatedToolOutput.Stdout, "*** words")
}

func TestACommandHoldsUpNoOtherSessionAndEndsWithItsHookOrAssistant(t *testing.T) {
	program := filepath.Join(t.TempDir(), "patchbay-hook")
	check(t, guests.BuildProgram(program, "./cmd/patchbay-hook"))
	h := withRunner(t, map[string]pipeline.Command{"hang": script("exec > alive; sleep 600 & echo up; wait"), "quick": script("echo done")}, nil)
	pipe := filepath.Join(h.workspace, "alive")
	check(t, syscall.Mkfifo(pipe, 0o600))

	for _, event := range []string{"Stop", "PostToolUse"} {
		for _, isKilled := range []bool{true, false} {
			members := bash("ls", `{"run": "hang"}`)
			members["last_assistant_message"] = `{"run": "hang"}`
			hook := exec.CommandContext(t.Context(), program, codex, "--socket", h.Socket)
			hook.Stdin = strings.NewReader(h.event(codex, event, members))
			output, err := hook.StdoutPipe()
			check(t, err)
			check(t, hook.Start())

			// Every process of the command has the pipe, so its end is theirs.
			alive := openWithin(t, pipe, 4*time.Minute)
			_, err = alive.Read(make([]byte, len("up\n")))
			check(t, err)
			h.same(h.run("quick").Output, "done\n")
			if isKilled {
				check(t, hook.Process.Kill())
			} else {
				check(t, output.Close())
			}
			_, err = io.ReadAll(alive)
			check(t, err)
			check(t, alive.Close())
			_ = hook.Wait()
		}
	}
}

// openWithin waits for a pipe's writer.
func openWithin(t *testing.T, pipe string, patience time.Duration) *os.File {
	giveUp := time.AfterFunc(patience, func() { _ = os.WriteFile(pipe, nil, 0o600) })
	defer giveUp.Stop()
	file, err := os.Open(pipe)
	check(t, err)
	_ = file.SetDeadline(time.Now().Add(patience)) // macOS has none for a named pipe
	return file
}

func TestAPausedPluginRunsNothingAndSendsNobodyBack(t *testing.T) {
	h := withRunner(t, map[string]pipeline.Command{"say": script("echo said")}, nil)
	h.same(h.run("say").Output, "said\n")
	_, err := h.Owner.ExceptionsPause(t.Context(), client.ExceptionsPauseInput{Plugins: []string{"runner"}, ForMs: 600_000})
	check(t, err)
	h.same(h.ask("say"), answer{})
	h.same(h.send(claude, "Stop", object{"last_assistant_message": `{"decision": "continue", "reason": "more"}`}), answer{})
}

func TestCheckpointsTellWhatAScriptChangedAndHoldWhatARunChanges(t *testing.T) {
	commands := map[string]pipeline.Command{"format": script("echo formatted > other")}
	h := newHelpedWith(t, station.Config{Checkpoints: &station.Checkpoints{}}, commands, map[string]string{"other": "as it was"})
	h.plugin("formatter", `onStop: ({ changed, opaque, ran }) => (ran ? { decision: "continue", reason: [changed, opaque].join() } : { run: "format" })`, "onStop")
	made := filepath.Join(h.workspace, "made") // in no repository, so Git cannot tell
	h.send(codex, "PreToolUse", bash("./script", ""))
	check(t, os.WriteFile(made, nil, 0o600))
	h.same(h.send(codex, "Stop", nil).Reason, "patchbay (formatter): "+made+",")

	listed, err := h.Owner.CheckpointsList(t.Context(), client.CheckpointsListInput{Folder: h.workspace})
	check(t, err)
	var all []string
	for _, c := range listed.Checkpoints {
		all = append(all, c.Summary+": "+strings.Join(c.Changed, " "))
	}
	h.same(strings.Join(all, "; "), "the policy's format: other; ./script: made")
}
