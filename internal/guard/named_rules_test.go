package guard_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/internal/dev/served"
	mark "github.com/patchbay-host/patchbay/internal/guard/required"
	"github.com/patchbay-host/patchbay/internal/services/notify"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/sdk/client"
)

const noPublishing = "[[rule]]\nid = 'publish'\ncommand = 'npm publish'\ndecision = 'deny'\n"

func expectRule(h *served.Host, line, want string) {
	h.Helper()
	e, err := h.Client.GuardExplain(h.Context(), client.GuardExplainInput{Line: line, Cwd: "/nowhere"})
	h.Check(err)
	if got := e.Verdict.Plugin + "/" + e.Verdict.Rule; got != want {
		h.Errorf("%s is stopped by %s, want %s", line, got, want)
	}
}

func TestRulesJudgeACallAsAPluginHasChangedIt(t *testing.T) {
	h := served.Start(t, nil, station.Config{})
	h.Check(os.WriteFile(h.Path("rules.toml"), []byte(noPublishing), 0o600))
	h.Guard("changer", "onToolCall", `if (tool.command === "release") return { command: "npm publish" };`, guests.Keys{"uses": []string{"tools.rewrite"}})
	expectRule(h, "release", "owner/publish")
}

func TestARulesHomeIsTheRealOne(t *testing.T) {
	link := filepath.Join(t.TempDir(), "link")
	h := served.Start(t, nil, station.Config{Variables: map[string]string{"HOME": link}})
	h.Check(os.Symlink(t.TempDir(), link))
	h.Check(os.WriteFile(h.Path("rules.toml"), []byte("[[rule]]\nid = 'notes'\npaths = '~/notes'\ndecision = 'ask'\n"), 0o600))
	expectRule(h, "rm ~/notes/a", "owner/notes")
	expectRule(h, "rm ~/other", "/")
}

func TestBrokenRulesAlertOnceOverRestarts(t *testing.T) {
	notices := make(chan notify.Notice, 10)
	h := served.Start(t, nil, station.Config{Notify: func(_ context.Context, n notify.Notice) error {
		notices <- n
		return nil
	}})
	h.Check(os.WriteFile(h.Path("rules.toml"), []byte(noPublishing), 0o600))
	expectRule(h, "npm publish", "owner/publish")
	h.Check(os.WriteFile(h.Path("rules.toml"), []byte("["), 0o600))
	for range 2 {
		expectRule(h, "npm publish", "owner/publish")
		closed := h.Registry
		h.Restart()
		h.Check(closed.Settle(t.Context()))
	}
	if len(notices) != 1 {
		t.Errorf("%d notices, want 1", len(notices))
	}
}

func TestHooksFailClosedWhileTheOwnerHasRules(t *testing.T) {
	h := served.Start(t, nil, station.Config{})
	for _, content := range []string{noPublishing, "# none", noPublishing} {
		h.Check(os.WriteFile(h.Path("rules.toml"), []byte(content), 0o600))
		h.Restart()
		if got := mark.Any(h.Socket); got != (content == noPublishing) {
			t.Errorf("with %q, the mark is %v", content, got)
		}
	}
}

func TestTheOwnersRulesTakeExceptionsAndAPause(t *testing.T) {
	r := newRig(t, nil)
	r.Check(os.WriteFile(r.Path("rules.toml"), []byte(noPublishing+"[[rule]]\nid = 'drop'\ncommand = 'drop'\ndecision = 'deny'\n"), 0o600))
	_, err := r.Owner.ExceptionsAdd(t.Context(), client.ExceptionsAddInput{Plugin: "owner", Rule: "pubish", WorkspaceOf: "/project"})
	r.expectError(err, "did you mean publish?")
	r.allowRule("owner", "publish", inProject)
	r.expect(r.call(shell("npm publish; ls")), "none", "", "")
	stop := r.call(shell("npm publish; drop"))
	equal(t, stop.Rule, "drop")
	r.allow(stop.Call, false)
	r.expect(r.call(shell("npm publish; drop")), "none", "", "")
	r.expect(r.call(shell("npm publish; drop")), "deny", "owner", "")
	r.Check(r.pause(time.Minute, "owner"))
	r.expect(r.call(shell("drop")), "none", "", "")
}
