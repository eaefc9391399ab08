package install_test

import (
	"strings"
	"testing"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
)

// missedStart returns a host that has just started, on a busy machine, with a required plugin.
func missedStart(t *testing.T, retryMs int64) *slowRig {
	r := newSlowRig(t, map[string]int64{"startBudgetMs": 1000, "startRetries": 2, "startRetryMs": retryMs, "probeIntervalMs": 864_000_000})
	r.install(write(t, t.TempDir(), moody("1", "start", guests.Keys{"required": true})))
	r.becomeBusy()
	r.restart()
	return r
}

func (r *slowRig) pass(d time.Duration) {
	r.clock.Advance(d)
	check(r, r.Registry.Settle(r.Context()))
}

func (r *slowRig) expectTries(tries int, reason string) {
	r.Helper()
	if got := r.plugin().Reason; len(r.spins) != tries || !strings.HasPrefix(got, reason) {
		r.Fatalf("%d tries and %q, want %d and %q", len(r.spins), got, tries, reason)
	}
}

func (r *slowRig) turnIsDenied() bool {
	return r.Host.Ask(r.Context(), pipeline.Question{Input: topics.OnTurnInput[any]{}, Text: "secret"}).Decision == pipeline.Deny
}

func TestAMissedStartIsTriedAgain(t *testing.T) {
	r := missedStart(t, 25_000)
	r.pass(25*time.Second - time.Millisecond)
	r.expectTries(1, "it is tried again after 25s (retry 1 of 2)")
	r.pass(time.Millisecond)
	r.pass(50*time.Second - time.Millisecond)
	r.expectTries(2, "it is tried again after 50s (retry 2 of 2)")
	if r.expect("1", "failed"); !r.turnIsDenied() {
		t.Error("the required plugin failed open")
	}
	r.pass(time.Millisecond)
	if r.expect("1", "active"); r.turnIsDenied() {
		t.Error("turns are still denied")
	}
}

func TestRetriesRunOutAndEnableBeginsAgain(t *testing.T) {
	r := missedStart(t, 1000)
	r.pass(time.Second)
	r.pass(2 * time.Second)
	r.pass(30 * time.Second)
	r.expectTries(3, "plugin.js")

	check(t, r.manage("disable"))
	wantError(t, r.manage("enable"), abi.InvalidInput, "is enabled, but does not run yet: it is tried again after 1s")
	r.pass(time.Minute)
	r.expect("1", "active")
}

func TestTheOwnerEndsTheRetries(t *testing.T) {
	for word, end := range map[string]func(*slowRig) error{
		"disable": func(r *slowRig) error { return r.manage("disable") },
		"delete":  func(r *slowRig) error { return r.manage("delete") },
		"close":   func(r *slowRig) error { return r.Close() },
	} {
		t.Run(word, func(t *testing.T) {
			r := missedStart(t, 1000)
			check(t, end(r))
			if r.pass(time.Second); len(r.spins) != 1 {
				t.Errorf("%d tries", len(r.spins))
			}
		})
	}
}

func TestAnotherFailureIsNotTriedAgain(t *testing.T) {
	r, throwing := newSlowRig(t, endless), moody("1", "start", nil)
	script := throwing["plugin.js"]
	script.Data = []byte(strings.Replace(string(script.Data), "for (;;);", `throw new Error("no");`, 1))
	r.install(write(t, t.TempDir(), throwing))
	r.becomeBusy()
	r.restart()
	r.pass(time.Hour)
	r.expect("1", "failed")
	r.expectTries(1, "plugin.js")
}
