package guard_test

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/internal/dev/served"
	"github.com/patchbay-host/patchbay/internal/jobs/assistant"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/sdk/client"
)

var errSeen = errors.New("it has been seen")

// newTestingRig has a plugin that asks for the tests at a turn's end, if that condition holds.
func newTestingRig(t *testing.T, config station.Config, condition string) rig {
	config.Commands = func(string) map[string]pipeline.Command {
		return map[string]pipeline.Command{"test": {Run: []string{"true"}}}
	}
	r := rig{served.Start(t, nil, config)}
	source := `export default { onStop: ({ changed, ran }) => (!ran && ` + condition + ` ? { run: "test" } : {}) };`
	r.Install(guests.Script("tester", source, guests.Keys{"hooks": []string{"onStop"}, "uses": []string{"project.run"}}))
	return r
}

// stopAndLeave is a hook that is gone once it has been given a command.
func (r rig) stopAndLeave(of client.AssistantSession) (order client.RunOrder) {
	err := r.Client.GuardEvent(r.Context(), client.GuardEventInput{Session: of, Hook: abi.OnStop, Runs: new(true)}, func(step client.GuardEventOutput) error {
		order = step.Run
		return errSeen
	})
	equal(r, errors.Is(err, errSeen), true)
	return order
}

func TestAJobsCommandLacksTheHostsKeys(t *testing.T) {
	t.Setenv("TRANSCRIBER_API_KEY", "aB3"+rand.Text())
	t.Setenv("BUILD_MODE", "quick")
	var r rig
	var order client.RunOrder
	stops := agent(func(_ context.Context, task assistant.Task) (string, error) {
		order = r.stopAndLeave(client.AssistantSession{ID: "its own", Assistant: "claude", Cwd: "/", JobID: task.JobID})
		return "done", nil
	})
	r = newTestingRig(t, station.Config{Assistants: []assistant.Assistant{stops}}, "true")
	r.run("work")
	equal(t, slices.Contains(order.Unset, "TRANSCRIBER_API_KEY"), true)
	equal(t, slices.Contains(order.Unset, "BUILD_MODE") || slices.Contains(order.Unset, "PATH"), false)
	equal(t, r.stopAndLeave(session).Unset, []string(nil)) // the person's own environment is theirs
}

func TestARunThatIsCutShortIsToldOfAndAskedForAgain(t *testing.T) {
	r := newTestingRig(t, station.Config{}, "changed.length > 0")
	_, err := r.Client.GuardToolResult(t.Context(), client.GuardToolResultInput{Session: session, Tool: shell("touch a")})
	r.Check(err)
	equal(t, r.stopAndLeave(session).Name, "test")

	ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute)
	defer cancel()
	err = r.Owner.ActivityFollow(ctx, client.ActivityFollowInput{Query: "cut short"}, func(client.ActivityCall) error { return errSeen })
	equal(t, errors.Is(err, errSeen), true)

	if warning := r.prompt("go on").Warning; !strings.Contains(warning, "test did not finish") || !strings.Contains(warning, "patchbay hooks install") {
		t.Errorf("the person was told %q", warning)
	}
	equal(t, r.prompt("and on").Warning, "")
	equal(t, r.stopAndLeave(session).Name, "test")
}
