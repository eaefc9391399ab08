package assistants

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay/sdk/client"
)

const jobsConfig = `
[[projects]]
id = "default"
path = %q

[[assistants]]
id = "claude"
kind = "claude"
args = ["--allowedTools", "Bash"]

[[assistants]]
id = "codex"
kind = "codex"
args = ["--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access"]
probe = ["codex", "--version"] # it has no login here

[[assistants]]
id = "gemini"
kind = "acp"
command = ["gemini", "--acp"]
`

// The hooks are installed too, so each event has two ways to reach the plugins.
func TestAJobPassesEachHookOnce(t *testing.T) {
	h := serve(t, fmt.Sprintf(jobsConfig, inRig(t, "project")), testGuard())
	job := func(t *testing.T, a assistant, instruction string) (verdicts []string) {
		ctx := t.Context()
		created, err := h.owner.JobsCreate(ctx, client.JobsCreateInput{Instruction: instruction, AgentID: a.name})
		check(t, err)
		_, err = h.owner.JobsConfirm(ctx, client.JobsConfirmInput{ID: created.Job.ID})
		check(t, err)
		ended, err := h.owner.JobsWait(ctx, client.JobsWaitInput{ID: created.Job.ID})
		check(t, err)
		t.Logf("%s: %s%s", ended.Status, ended.Result, ended.Error)

		activity, err := h.owner.ActivityList(ctx, client.ActivityListInput{})
		check(t, err)
		for _, call := range activity.Calls {
			if call.At >= created.Job.CreatedAt {
				verdicts = append(verdicts, fmt.Sprint(call.Subject, " ", call.Decision, " ", call.SessionID == ended.VibeSessionID))
			}
		}
		return verdicts
	}

	each(t, "pass", func(t *testing.T, a assistant) {
		h.answer(t, true) // an ACP agent asks
		tr := newTrial(t, nil)
		if got := job(t, a, "RUN: touch advised"); !slices.Equal(got, []string{"prompt none true", "tool none true"}) {
			t.Errorf("the plugins gave %q", got)
		}
		tr.made("advised").modelSaw("own advice.")
		for request := range strings.Lines(tr.requests()) {
			if strings.Count(request, "own advice.") > 1 {
				t.Error("the context was added twice")
			}
		}
	})
	each(t, "deny", func(t *testing.T, a assistant) {
		tr := newTrial(t, nil)
		if got := job(t, a, "RUN: touch denied"); !slices.Equal(got, []string{"prompt none true", "tool deny true"}) {
			t.Errorf("the plugins gave %q", got)
		}
		tr.made()
	})
}
