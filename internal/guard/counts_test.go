package guard_test

import (
	"context"
	"testing"
	"time"

	"github.com/patchbay-host/patchbay/internal/jobs/assistant"
	"github.com/patchbay-host/patchbay/registry/approval"
	"github.com/patchbay-host/patchbay/sdk/client"
)

func echoing(_ context.Context, _ assistant.Task) (string, error) { return "done", nil }

func TestTheSummaryCountsAWeekThatTheActivityCannotKeep(t *testing.T) {
	r := newRig(t, map[string]int64{"activityCalls": 2})
	r.Guard("g", "onToolCall", firstMatch, nil)
	r.call(shell("rm old"))
	r.Clock.Advance(7*24*time.Hour + time.Hour)

	r.prompt("hello")
	r.call(shell("drop a"))
	r.allow(r.call(shell("drop a")).Call, false)
	r.call(shell("drop a"))
	r.allowRule("g", "drop", inProject)
	r.call(shell("drop b; drop c"))

	r.call(shell("deploy refused"))
	r.call(shell("deploy approved"))
	_, err := r.Client.GuardToolResult(t.Context(), client.GuardToolResultInput{Session: session, Tool: shell("deploy approved"), Text: "ok"})
	r.Check(err)
	for _, answer := range []func(approval.Request){
		func(request approval.Request) { r.Check(r.Approvals.Decide(request.ID, approval.Decision{})) },
		func(request approval.Request) { equal(t, r.allow(request.Call, true).Request, request.ID) },
	} {
		verdict := r.later(func() (client.Verdict, error) {
			return r.toolCall(client.GuardToolCallInput{Session: session, Tool: shell("deploy queued")})
		})
		answer(r.Queue(1)[0])
		verdict()
		r.Queue(0)
	}

	r.Restart()
	summary, err := r.Owner.ActivitySummary(t.Context())
	r.Check(err)
	equal(t, summary, client.ActivitySummaryOutput{Since: "2026-12-26T10:00:00.000Z", Calls: 8, Prompts: 1, Stops: 6, Overruled: 4, Rules: []client.RuleCount{
		{Plugin: "g", Rule: "deploy", Stops: 4, Asked: 4, Overruled: 2},
		{Plugin: "g", Rule: "drop", Stops: 2, Denied: 2, Overruled: 2, Excepted: 1},
	}})
}
