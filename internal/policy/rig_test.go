package policy_test

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/base/clock"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/internal/policy/policyfile"
	"github.com/patchbay-host/patchbay/internal/services/notify"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
	"github.com/patchbay-host/patchbay/sdk/client"
)

const (
	noDeploy = "[[rule]]\nid = 'deploy'\ncommand = 'make deploy'\ndecision = 'deny'\nreason = 'no deploys'\n"
	npmTest  = "[commands]\ntest = { run = ['npm', 'test'] }\n"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// rig is a host with a home, beside a folder for repositories.
type rig struct {
	*station.Station
	t      *testing.T
	config station.Config
	clock  *clock.Virtual
	dir    string

	mu            sync.Mutex
	alerts, lines []string
}

func newRig(t *testing.T, limits map[string]int64) *rig {
	r := &rig{t: t, clock: clock.NewVirtual(time.Now()), dir: filepath.Join(must(filepath.EvalSymlinks(t.TempDir())), "мои repos")}
	r.check(os.Mkdir(r.dir, 0o700))
	r.config = station.Config{
		Catalogue: guests.Catalogue(t, guests.Unhurried(t, limits)), Home: t.TempDir(), CacheDir: guests.CacheDir(), Clock: r.clock,
		Notify: func(_ context.Context, n notify.Notice) error {
			r.note(&r.alerts, n.Title)
			return nil
		},
		OnLog: func(line host.LogLine) { r.note(&r.lines, line.Plugin+" "+line.Text) },
	}
	r.Station = must(station.Open(t.Context(), r.config))
	t.Cleanup(func() { r.check(r.Close()) })
	return r
}

func (r *rig) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) restart() {
	r.check(r.Close())
	r.Station = must(station.Open(r.t.Context(), r.config))
}

func (r *rig) note(list *[]string, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	*list = append(*list, text)
}

// expectNoted compares, in any order, what has been noted since it last looked.
func (r *rig) expectNoted(list *[]string, want ...string) {
	r.t.Helper()
	r.settle()
	r.mu.Lock()
	defer r.mu.Unlock()
	if slices.Sort(*list); !slices.Equal(*list, slices.Sorted(slices.Values(want))) {
		r.t.Errorf("got %q, want %q", *list, want)
	}
	*list = nil
}

func (r *rig) settle() {
	ctx, cancel := context.WithTimeout(r.t.Context(), 3*time.Minute)
	defer cancel()
	r.check(r.Registry.Settle(ctx))
}

func (r *rig) path(name string) string { return filepath.Join(r.dir, name) }

func (r *rig) sh(script string) {
	r.t.Helper()
	cmd := exec.Command("sh", "-ec", `git() { command git -c user.name=a -c user.email=a@example.com "$@"; }; `+script)
	cmd.Dir = r.dir
	if printed, err := cmd.CombinedOutput(); err != nil {
		r.t.Fatalf("%v: %s", err, printed)
	}
}

func (r *rig) write(name, content string) {
	r.check(os.MkdirAll(filepath.Dir(r.path(name)), 0o700))
	r.check(os.WriteFile(r.path(name), []byte(content), 0o600))
}

func (r *rig) save(repo, policy string) { r.write(policyfile.Path(repo), policy) }

func (r *rig) repository(name, policy string) {
	r.save(name, policy)
	r.sh("cd " + name + "; git init -q; git add .; git commit -qm first")
}

// plugin writes the plugin guard, with more members in its manifest.
func (r *rig) plugin(dir, members, code string) {
	guests.NeedEngine(r.t)
	r.write(dir+"/plugin.json", `{"apiVersion": 1, "id": "guard", "version": "1.0.0", "entry": "plugin.js"`+members+"}\n")
	r.write(dir+"/plugin.js", code+"\n")
}

func (r *rig) pin(repo string, source policyfile.Source) {
	pinned := must(r.Policies.Pin(r.t.Context(), r.path(repo), source))
	r.check(policyfile.Pin(r.t.Context(), r.path(repo), pinned.Source, pinned.Digest, r.Registry.Limits))
}

// trust approves, and returns what was shown.
func (r *rig) trust(repo string, withhold ...string) (shown string, _ error) {
	request := registry.Request{Operation: "policy.trust", Input: registry.MustEncode(client.PolicyTrustInput{Folder: r.path(repo)})}
	var deciding sync.WaitGroup
	defer deciding.Wait()
	err := r.Registry.Subscribe(r.t.Context(), registry.TheOwner, request, func(value json.RawMessage) error {
		var step client.PolicyTrustOutput
		err := json.Unmarshal(value, &step)
		if step.Step == "waiting" {
			shown = string(registry.MustEncode(r.Approvals.List()))
			deciding.Go(func() { _ = r.Approvals.Decide(step.Approval, approval.Decision{Approved: true, Withhold: withhold}) })
		}
		return err
	})
	return shown, err
}

func (r *rig) session(folder string) client.AssistantSession {
	return client.AssistantSession{ID: folder, Assistant: "test", Cwd: r.path(folder)}
}

func (r *rig) verdict(folder, line string) client.Verdict {
	call := client.ToolRequest{Name: "shell", Kind: "shell", Input: registry.MustEncode(map[string]string{"command": line})}
	return must(r.CheckToolCall(r.t.Context(), r.session(folder), call))
}

// expect takes the start of "DECISION PLUGIN REASON".
func (r *rig) expect(folder, line, want string) {
	r.t.Helper()
	v := r.verdict(folder, line)
	if got := v.Decision + " " + v.Plugin + " " + v.Reason; !strings.HasPrefix(got, want) {
		r.t.Errorf("%s in %s: got %q, want %q; skipped: %v", line, folder, got, want, v.Skipped)
	}
}

func (r *rig) expectError(err error, want string) {
	r.t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		r.t.Errorf("got %v, want %s", err, want)
	}
}

func (r *rig) ask(operation string, input any) {
	r.t.Helper()
	_, err := registry.Ask[json.RawMessage](r.t.Context(), r.Registry, registry.TheOwner, operation, input)
	r.check(err)
}
