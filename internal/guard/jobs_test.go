package guard_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay/internal/dev/served"
	"github.com/patchbay-host/patchbay/internal/jobs"
	"github.com/patchbay-host/patchbay/internal/jobs/assistant"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/registry/approval"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// agent runs jobs by a function of the test's.
type agent func(context.Context, assistant.Task) (string, error)

func (agent) Describe(context.Context) client.Agent {
	return client.Agent{ID: "agent", Available: true}
}

func (a agent) Run(ctx context.Context, task assistant.Task) (assistant.Answer, error) {
	text, err := a(ctx, task)
	return assistant.Answer{Text: text}, err
}

func newJobRig(t *testing.T, a agent) rig {
	return rig{served.Start(t, nil, station.Config{Assistants: []assistant.Assistant{a}})}
}

func (r rig) run(instruction string) jobs.Trace {
	r.Helper()
	trace, err := r.RunTurn(r.Context(), instruction, "")
	r.Check(err)
	return trace
}

func (r rig) expectFailed(trace jobs.Trace, because string) {
	r.Helper()
	if trace.Job.Status != jobs.Failed || !strings.Contains(trace.Job.Error, because) || trace.Job.Result != "" {
		r.Errorf("got %+v, want a failure because %q", trace.Job, because)
	}
}

func TestOnPromptSeesAJobsFinalText(t *testing.T) {
	r := newRig(t, nil)
	r.Guard("guard", "onPrompt", `return { context: "saw " + text + " in a job: " + Boolean(session.jobId) };`, nil)
	r.Guard("shout", "onTurnInput", `return instruction.toUpperCase();`, nil)
	equal(t, r.run("hello").Executed, "HELLO\n\nsaw HELLO in a job: true")
}

func TestADeniedJobFailsAndItsTextIsNotKept(t *testing.T) {
	r := newJobRig(t, func(context.Context, assistant.Task) (string, error) {
		t.Error("the assistant ran")
		return "", nil
	})
	r.Guard("polite", "onTurnInput", `return instruction + ", please";`, nil)
	r.Guard("keys", "onPrompt", `return { decision: "deny", reason: "it holds a key" };`, nil)
	trace := r.run("sk-1234 is my key")
	r.expectFailed(trace, "denied by keys: it holds a key")
	r.expectNotStored("sk-1234")
	for _, operation := range []string{"hooks.recent", "jobs.list", "sessions.list", "logs.list"} {
		var shown any
		r.Check(r.Owner.Invoke(t.Context(), client.Desktop(), client.Host, operation, nil, &shown))
		if strings.Contains(fmt.Sprint(shown, trace), "sk-1234") {
			t.Errorf("%s shows it: %v", operation, shown)
		}
	}
}

func TestARequiredTurnHookFailsClosed(t *testing.T) {
	for hook, because := range map[string]string{"onTurnInput": "denied by redactor", "onTurnOutput": "the answer was withheld"} {
		t.Run(hook, func(t *testing.T) {
			r := newJobRig(t, func(context.Context, assistant.Task) (string, error) { return "sk-5678", nil })
			r.Guard("redactor", hook, `throw new Error("oops");`, required)
			trace := r.run("tell me the key")
			r.expectFailed(trace, because)
			r.expectFailed(trace, "oops")
			r.expectNotStored("sk-5678")
		})
	}
}

func TestAnAgentsRequestsGoToThePluginsAndThenTheOwner(t *testing.T) {
	r := newJobRig(t, func(ctx context.Context, task assistant.Task) (string, error) {
		allowed, err := task.Ask(ctx, assistant.Question{Kind: "execute", Title: task.Instruction, Lasting: strings.HasSuffix(task.Instruction, "always")})
		return fmt.Sprint(allowed), err
	})
	r.Guard("judge", "onToolCall", `const [word] = tool.commands[0].argv;
		if (word === "change") return { command: "other", decision: "allow" };
		if (word !== "unknown") return { decision: word, reason: "because" };`, mayDoBoth)
	var askedBy []string
	defer r.Approvals.Delegate(func(_ context.Context, request approval.Request) approval.Decision {
		askedBy = append(askedBy, served.Fact(request, "Asked by"))
		return approval.Decision{Approved: true}
	})()
	for line, want := range map[string]struct {
		allowed string
		askedBy []string
	}{
		"deny":         {"false", nil},
		"change":       {"false", nil},
		"allow":        {"true", nil},
		"allow always": {"true", []string{""}},
		"ask":          {"true", []string{"judge: because"}},
		"unknown":      {"true", []string{""}},
	} {
		askedBy = nil
		equal(t, line+" "+r.run(line).Job.Result, line+" "+want.allowed)
		equal(t, askedBy, want.askedBy)
	}
}

func TestABoardsAnswerToAnAgentIsRecorded(t *testing.T) {
	r := newJobRig(t, func(ctx context.Context, task assistant.Task) (string, error) {
		allowed, err := task.Ask(ctx, assistant.Question{Kind: "execute", Title: "make", Detail: "builds it", Input: `{"cwd":"/"}`})
		return fmt.Sprint(allowed), err
	})
	var brief approval.Brief
	defer r.Approvals.Delegate(func(_ context.Context, request approval.Request) approval.Decision {
		brief = request.Brief
		return approval.Decision{Approved: true, Board: "pedal"}
	})()
	job := r.run("build it").Job
	equal(t, brief, approval.Brief{Who: job.AgentID + " in " + job.ProjectID, What: `make | builds it | {"cwd":"/"}`})

	activity, err := r.Owner.ActivityList(t.Context(), client.ActivityListInput{Limit: new(int64(1))})
	r.Check(err)
	last := activity.Calls[0]
	equal(t, []string{last.Subject, last.Summary, last.Answer, last.Board}, []string{"question", "make", "approved", "pedal"})
}

func TestAnAgentsDiffReachesGuardsAndTheOwner(t *testing.T) {
	r := newJobRig(t, func(ctx context.Context, task assistant.Task) (string, error) {
		allowed, err := task.Ask(ctx, assistant.Question{Kind: "edit", Title: "Edit", Detail: "why", Diff: "+new"})
		return fmt.Sprint(allowed), err
	})
	r.Guard("judge", "onToolCall", `return { decision: "ask", reason: "saw " + tool.input.diff };`, nil)
	var shown []string
	defer r.Approvals.Delegate(func(_ context.Context, request approval.Request) approval.Decision {
		shown = []string{served.Fact(request, "Asked by"), served.Fact(request, "Detail"), served.Fact(request, "Diff")}
		return approval.Decision{Approved: true}
	})()
	equal(t, r.run("edit it").Job.Result, "true")
	equal(t, shown, []string{"judge: saw +new", "why", "+new"})
}

func TestAJobWhoseAssistantHasHooksIsCheckedOnce(t *testing.T) {
	var r rig
	r = newJobRig(t, func(ctx context.Context, task assistant.Task) (string, error) {
		own := client.AssistantSession{ID: "its own", Assistant: "claude", Cwd: "/", JobID: task.JobID}
		prompt, err := r.Client.GuardPrompt(ctx, client.GuardPromptInput{Session: own, Text: task.Instruction + "\n"})
		if err != nil {
			return "", err
		}
		if _, err := r.toolCall(client.GuardToolCallInput{Session: own, Tool: shell("ls")}); err != nil {
			return "", err
		}
		allowed, err := task.Ask(ctx, assistant.Question{Kind: "execute", Title: "ls"})
		return fmt.Sprint(prompt.Context, allowed), err
	})
	r.Guard("adviser", "onPrompt", `return { context: "advice" };`, nil)
	r.Guard("trusting", "onToolCall", `return { decision: "allow" };`, mayAllow)
	trace := r.run("hello")
	equal(t, trace.Job.Result, "true")
	var got []string
	for _, call := range r.activity().Calls {
		got = append(got, call.Subject+" "+call.SessionID)
	}
	for _, run := range trace.Hooks {
		got = append(got, run.Hook+" "+run.Plugin)
	}
	equal(t, got, []string{"prompt " + trace.Job.SessionID, "tool " + trace.Job.SessionID, "onPrompt adviser", "onToolCall trusting"})
}

func TestAJobsHookAndItsRequestUseAnExceptionOnce(t *testing.T) {
	var r rig
	r = newJobRig(t, func(ctx context.Context, task assistant.Task) (string, error) {
		own := client.AssistantSession{ID: "its own", Assistant: "claude", Cwd: "/", JobID: task.JobID}
		for _, line := range []string{"bad", "ls"} { // so that it is not the last call
			if _, err := r.toolCall(client.GuardToolCallInput{Session: own, Tool: shell(line)}); err != nil {
				return "", err
			}
		}
		allowed, err := task.Ask(ctx, assistant.Question{Kind: "execute", Title: "bad"})
		return fmt.Sprint(allowed), err
	})
	r.Guard("g", "onToolCall", noRules, nil)
	defer r.Approvals.Delegate(func(context.Context, approval.Request) approval.Decision { return approval.Decision{Approved: true} })()
	equal(t, r.run("go on").Job.Result, "false")
	r.allow(r.activity().Calls[1].Call, false)
	equal(t, r.run("go on").Job.Result, "true")
	equal(t, r.run("go on").Job.Result, "false")
}

func TestAJobsAskIsDeniedAtOnceWhereNobodyCanAnswer(t *testing.T) {
	asking := agent(func(ctx context.Context, task assistant.Task) (string, error) {
		allowed, err := task.Ask(ctx, assistant.Question{Kind: "execute", Title: "deploy"})
		return fmt.Sprint(allowed), err
	})
	config := station.Config{Assistants: []assistant.Assistant{asking}}
	config.Service.Unattended = true
	r := rig{served.Start(t, nil, config)}
	r.Guard("g", "onToolCall", firstMatch, nil)
	equal(t, r.run("go on").Job.Result, "false")
	if reason := r.activity().Calls[1].Reason; !strings.Contains(reason, "nobody can answer here") {
		t.Errorf("the reason is %q", reason)
	}
	defer r.Approvals.Delegate(func(context.Context, approval.Request) approval.Decision { return approval.Decision{Approved: true} })()
	equal(t, r.run("go on").Job.Result, "true")
}
