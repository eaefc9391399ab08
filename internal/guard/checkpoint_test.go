package guard_test

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/dev/served"
	"github.com/patchbay-host/patchbay/internal/jobs/assistant"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/plugins"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// undoRig is a host that takes checkpoints, and a repository with uncommitted work.
type undoRig struct {
	rig
	session client.AssistantSession
}

func newUndoRig(t *testing.T, limits map[string]int64, chosen station.Checkpoints, assistants ...assistant.Assistant) undoRig {
	project, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	config := station.Config{Checkpoints: &chosen, Assistants: assistants, Projects: []assistant.Project{{ID: "p", Label: "P", Path: project}}}
	r := undoRig{rig{served.Start(t, limits, config)}, client.AssistantSession{ID: "s1", Assistant: "claude", Cwd: project}}
	r.sh(`git init -q . && echo .env > .gitignore && echo old | tee edited clean staged && git add . && git -c user.name=n -c user.email=n@example.com commit -qm first
		echo work | tee edited draft staged && git add staged && echo later > staged && echo A=1 | tee .env .env.example`)
	return r
}

func (r undoRig) sh(line string) string {
	r.Helper()
	cmd := exec.Command("sh", "-ec", line)
	cmd.Dir = r.session.Cwd
	printed, err := cmd.CombinedOutput()
	if err != nil {
		r.Fatalf("%s: %v\n%s", line, err, printed)
	}
	return strings.Join(strings.Fields(string(printed)), " ")
}

func (r undoRig) before(line string) client.Verdict {
	r.Helper()
	verdict, err := r.CheckToolCall(r.Context(), r.session, shell(line))
	r.Check(err)
	return verdict
}

func (r undoRig) after(line string) {
	r.Helper()
	_, err := r.CheckToolResult(r.Context(), r.session, shell(line), "")
	r.Check(err)
}

// script is an opaque call that really runs a line.
func (r undoRig) script(line string) {
	r.Helper()
	r.before("./script")
	r.sh(line)
	r.after("./script")
}

func (r undoRig) list() []client.Checkpoint {
	r.Helper()
	list, err := r.Owner.CheckpointsList(r.Context(), client.CheckpointsListInput{Folder: r.session.Cwd})
	r.Check(err)
	return list.Checkpoints
}

func (r undoRig) undo() client.UndoPlan {
	r.Helper()
	done, err := r.Owner.CheckpointsUndo(r.Context(), client.CheckpointsUndoInput{Folder: r.session.Cwd})
	r.Check(err)
	return done
}

func (r undoRig) installBuiltIn(name string) {
	plugin, err := plugins.Open(name)
	r.Check(err)
	r.Install(plugin)
}

// expectRules takes, for each line, the rule that stops it. Explain must say the same as a session gets.
func (r undoRig) expectRules(rules map[string]string) {
	r.Helper()
	for line, want := range rules {
		explained, err := r.Client.GuardExplain(r.Context(), client.GuardExplainInput{Line: line, Cwd: r.session.Cwd})
		r.Check(err)
		if v := r.before(line); v.Rule != want || explained.Verdict.Rule != want || v.Skipped != nil {
			r.Errorf("%s: got %+v, and explain %q; want %q", line, v, explained.Verdict.Rule, want)
		}
	}
}

func TestAnEditRightAfterAResultIsThePersons(t *testing.T) {
	r := newUndoRig(t, nil, station.Checkpoints{})
	r.script("rm draft .env; echo wrecked | tee edited staged junk")
	r.sh("echo mine | tee clean staged")
	done := r.undo()
	equal(t, r.sh("cat draft .env edited clean staged; test ! -e junk"), "work A=1 work mine mine")
	equal(t, done.Left, []client.PathNote{{Path: "staged", Note: "somebody else has changed it since"}})

	r.Guard("no", "onPrompt", `if (text === "stop") return { decision: "deny", reason: "no" };`, nil)
	var told []bool
	for _, text := range []string{"stop", "go on", "go on"} {
		v, err := r.CheckPrompt(t.Context(), r.session, text)
		r.Check(err)
		told = append(told, strings.Contains(v.Context, `".env", "draft", "edited", "junk".`))
	}
	equal(t, told, []bool{false, true, false})
}

func TestATurnsEndClosesACallWithNoResult(t *testing.T) {
	r := newUndoRig(t, nil, station.Checkpoints{})
	r.before("./script")
	r.sh("rm draft")
	r.Check(r.ReportSession(t.Context(), r.session, "idle"))
	r.sh("echo mine > clean")
	equal(t, r.list()[0].Changed, []string{"draft"})
}

func TestWhatDoesNotRunOrOnlyReadsTakesNoCheckpoint(t *testing.T) {
	r := newUndoRig(t, nil, station.Checkpoints{})
	r.installBuiltIn("safe-shell")
	r.expectRules(map[string]string{"cat draft": "", "git reset --hard": "git-reset-hard", "echo > /dev/null": ""})
	_, err := r.Client.GuardExplain(t.Context(), client.GuardExplainInput{Line: "rm draft; make", Cwd: r.session.Cwd})
	r.Check(err)
	r.run("an echo")
	if _, err := os.Stat(station.CheckpointsDir(r.Config.Home)); err == nil {
		t.Error("a store was made")
	}
}

func TestOnlyWhatUndoCouldNotTakeBackIsAskedAbout(t *testing.T) {
	r := newUndoRig(t, nil, station.Checkpoints{FileMiB: 1})
	r.installBuiltIn("safe-shell")
	r.sh("head -c 2000000 /dev/zero > large; mkdir new; echo work > new/a; git clone -q . clone")
	r.expectRules(map[string]string{
		"git checkout -- edited": "", "git restore edited staged": "", "git clean -f draft": "", "git clean -fd new": "", "git rm -f edited": "",
		"rm draft": "", "rm -r new": "", "rm -f *.none": "", "echo >> edited && git checkout edited": "",
		"git checkout HEAD -- staged": "git-discard-files", "git rm -f staged": "git-discard-files",
		"rm large": "delete-unsaved", "git clean -f large": "git-clean-files", "rm -rf clone": "delete-unsaved",
		"git checkout .": "git-discard-all", "git clean -fd": "git-clean-all", "rm -rf .git": "delete-history",
		"rm .env": "delete-ignored", "cp .env.example .env": "overwrite-ignored",
	})
}

func TestWithoutCheckpointsADeletionOfWorkIsAskedAbout(t *testing.T) {
	r := newUndoRig(t, nil, station.Checkpoints{Enabled: new(false)})
	r.installBuiltIn("safe-shell")
	r.expectRules(map[string]string{"git checkout -- edited": "git-discard-files", "rm draft": "delete-unsaved", "rm clean": "", "rm -f *.none": "", "make": ""})
	r.sh("rm -rf .git")
	r.expectRules(map[string]string{"rm clean": "delete-unsaved"})
}

func TestALargeWorkspaceHoldsOnlyWhatIsNamed(t *testing.T) {
	r := newUndoRig(t, nil, station.Checkpoints{WorkspaceFiles: 3})
	r.installBuiltIn("safe-shell")
	const unnamed = "find . -name 'dr*' -mtime +3 -delete; rm ./d$X"
	equal(t, r.before(unnamed).Decision, "ask")
	r.expectRules(map[string]string{"rm draft": ""})
	r.sh("rm draft")
	r.after("rm draft")
	r.undo()
	equal(t, r.sh("cat draft"), "work")
}

func TestALateCheckpointHasTheCallJudgedAgain(t *testing.T) {
	r := newUndoRig(t, map[string]int64{"checkpointMs": 0}, station.Checkpoints{})
	r.installBuiltIn("safe-shell")
	r.expect(r.before("git restore edited"), "ask", "safe-shell", "discards")
	r.expect(r.before("rm draft"), "ask", "safe-shell", "neither Git nor a checkpoint")
	r.expect(r.before("make"), "none", "", "")
	if last := r.list()[0]; last.Summary != "make" || !strings.HasPrefix(last.Caveat, "not covered") {
		t.Errorf("got %+v", last)
	}
}

func TestAnApprovedCallIsHeldAsItThenIs(t *testing.T) {
	r := newUndoRig(t, nil, station.Checkpoints{})
	r.Guard("asker", "onToolCall", `return { decision: "ask", reason: "sure?" };`, nil)
	verdict := r.later(func() (client.Verdict, error) {
		return r.toolCall(client.GuardToolCallInput{Session: r.session, Tool: shell("./script")})
	})
	request := r.Queue(1)[0]
	r.sh("echo meanwhile | tee draft clean")
	r.Check(r.Owner.ApprovalsDecide(t.Context(), client.ApprovalsDecideInput{ID: request.ID, Approve: true}))
	verdict()
	r.sh("rm draft")
	r.after("./script")
	r.undo()
	equal(t, r.sh("cat draft clean"), "meanwhile meanwhile")
}

func TestAJobWithoutHooksIsOneCall(t *testing.T) {
	var r undoRig
	r = newUndoRig(t, nil, station.Checkpoints{}, agent(func(context.Context, assistant.Task) (string, error) {
		return "done", os.Remove(filepath.Join(r.session.Cwd, "draft"))
	}))
	job := r.run("tidy up").Job
	equal(t, r.list()[0].Summary, "job "+job.ID)
	r.undo()
	equal(t, r.sh("cat draft"), "work")
}

func TestCheckpointsShowNoSecret(t *testing.T) {
	r := newUndoRig(t, nil, station.Checkpoints{})
	value, key := "plum"+"7velvet4orchard", "ghp_"+"aB3dE5gH7jK9mN1pQ3sT5vX7zA9cE1gI3kM5"
	r.sh("echo SESSION_SECRET=" + value + " > .env; echo it was " + value + " >> draft; echo " + key + " >> edited")
	lastLine := "g9V4ja8nR6tH"
	body := make([]byte, 96)
	_, _ = rand.NewChaCha8([32]byte{}).Read(body)
	private := strings.TrimSpace(string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: body})))
	r.sh("echo '" + strings.Replace(private, "-----END", lastLine+"\n-----END", 1) + "' > server.pem")
	r.before("./script " + key)
	r.sh("rm .env draft edited server.pem; ln -s " + key + " link")
	r.after("./script " + key)
	diff, err := r.Owner.CheckpointsDiff(t.Context(), client.CheckpointsDiffInput{Folder: r.session.Cwd, ID: r.list()[0].ID})
	r.Check(err)
	shown, _ := json.Marshal(diff)
	if text := string(shown); strings.Contains(text, value) || strings.Contains(text, key) || strings.Contains(text, lastLine) || !strings.Contains(text, "-it was ") {
		t.Errorf("the diff is %s", shown)
	}

	r.script("touch " + key)
	r.undo()
	told, err := r.CheckPrompt(t.Context(), r.session, "go on")
	r.Check(err)
	equal(t, []bool{strings.Contains(told.Context, "took back"), strings.Contains(told.Context, key)}, []bool{true, false})

	for _, operation := range []string{"list", "diff", "plan", "undo"} {
		err := r.Client.Invoke(t.Context(), client.Desktop(), client.Host, "checkpoints."+operation, map[string]string{"folder": r.session.Cwd}, nil)
		equal(t, abi.CodeOf(err), abi.PermissionDenied)
	}
	r.installBuiltIn("secret-guard")
	const denied, store = "read-checkpoints", "$PATCHBAY_HOME/checkpoints"
	r.expectRules(map[string]string{
		"cat " + store + "/checkpoints.db": denied, "strings " + store + "/*": denied, "grep -ra SECRET " + store: denied, "rg -a SECRET $PATCHBAY_HOME": denied,
		"cp " + store + "/checkpoints.db .": denied, "cp -r $PATCHBAY_HOME copy": denied, "tar cf a.tar " + store: denied,
		"sqlite3 " + store + "/checkpoints.db .dump": denied, "some-tool " + store + "/checkpoints.db": denied,
		"du -sh " + store: "", "ls " + store: "", "grep -r checkpoints .": "", "cat $PATCHBAY_HOME/config.toml": "",
	})
}
