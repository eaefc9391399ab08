package patchbay_test

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay"
	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) {
	if err := os.Setenv("PATCHBAY_CACHE", guests.CacheDir()); err != nil {
		log.Fatal(err)
	}
	if output, err := exec.Command("make", "examples").CombinedOutput(); err != nil {
		log.Fatalf("make examples: %v\n%s", err, output)
	}
	goleak.VerifyTestMain(m)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, config patchbay.Config) *patchbay.Host {
	host, err := patchbay.Open(t.Context(), config)
	check(t, err)
	t.Cleanup(func() { check(t, host.Close()) })
	return host
}

func TestEmbeddingFromAnOutsideModule(t *testing.T) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata/embedder")))
	check(t, os.CopyFS(filepath.Join(dir, "p"), guests.Puppet(t, "p", map[string]string{"onTurnInput": "", "onEvent": "caption hi"},
		guests.Keys{"events": []string{"boot.click"}, "commands": []string{"caption.show"}, "uses": []string{"lights.set", "jobs.list"}})))
	// It requires what this module does, so nothing is downloaded.
	const module = "github.com/patchbay-host/patchbay"
	requirements, err := os.ReadFile("go.mod")
	check(t, err)
	sums, err := os.ReadFile("go.sum")
	check(t, err)
	check(t, os.WriteFile(filepath.Join(dir, "go.sum"), sums, 0o600))
	check(t, os.WriteFile(filepath.Join(dir, "go.mod"), []byte(strings.Replace(string(requirements), module, "example.com/embedder", 1)+
		"require "+module+" v0.0.0\nreplace "+module+" => "+strconv.Quote(guests.Root())+"\n"), 0o600))

	cmd := exec.Command("go", "run", ".", "p")
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off", guests.HostFlags()), t.Output()
	output, err := cmd.Output()
	const want = `approve: install high hook:onTurnInput
turn: HELLO?
invoke: {"text":"\"p {\\\"on\\\":1}\""}
refused: INVALID_INPUT
refused: PERMISSION_DENIED
value: {"sequence":1}
value: {"sequence":2}
command: caption.show map[text:hi]
plugins: active <nil> 0 <nil>
`
	if err != nil || string(output) != want {
		t.Errorf("%v; got:\n%s", err, output)
	}
}

func TestTheApproverDecidesLoadsAndWaitingJobs(t *testing.T) {
	ran := make(chan string, 1)
	host := open(t, patchbay.Config{
		Approver: func(_ context.Context, request patchbay.Approval) patchbay.Decision {
			return patchbay.Decision{Approved: request.Summary == "Load welcome 1.0.0" || request.Facts["Instruction"] == "fine"}
		},
		Assistant: func(_ context.Context, instruction string) (string, error) {
			ran <- instruction
			return "", nil
		},
	})
	if _, err := host.Load(t.Context(), guests.Puppet(t, "stranger", nil, nil), nil); abi.CodeOf(err) != abi.PermissionDenied || len(host.Plugins()) > 0 {
		t.Fatalf("got %v and %v", err, host.Plugins())
	}
	_, err := host.Load(t.Context(), guests.Puppet(t, "welcome", nil, guests.Keys{"uses": []string{"jobs.create"}}), nil)
	check(t, err)
	_, err = host.Invoke(t.Context(), "welcome/do", map[string]string{"text": "job harmful; job fine"})
	check(t, err)
	if instruction := <-ran; instruction != "fine" {
		t.Errorf("the assistant ran %q", instruction)
	}
}

func TestAnAssistantsFailureIsTheJobs(t *testing.T) {
	host := open(t, patchbay.Config{Assistant: func(context.Context, string) (string, error) { return "", errors.New("no credit") }})
	if turn, err := host.Run(t.Context(), "hello"); err != nil || turn.Status != "failed" || turn.Error != "no credit" {
		t.Errorf("got %+v, %v", turn, err)
	}
}

func TestAHomeServesOneHostAndKeepsItsJobs(t *testing.T) {
	config := patchbay.Config{Home: filepath.Join(t.TempDir(), "home")}
	first := open(t, config)
	turn, err := first.Run(t.Context(), "remember me")
	check(t, err)
	if _, err := patchbay.Open(t.Context(), config); err == nil || !strings.Contains(err.Error(), "another patchbay") {
		t.Errorf("a second host: got %v", err)
	}
	check(t, first.Close())
	if _, err := first.Run(t.Context(), "too late"); err == nil {
		t.Error("a closed host ran a turn")
	}
	job, err := open(t, config).Invoke(t.Context(), "jobs.get", map[string]string{"id": turn.JobID})
	if err != nil || !strings.Contains(string(job), `"result":"remember me"`) {
		t.Errorf("got %s, %v", job, err)
	}
}

func TestOperationsThatCannotWorkAreRefused(t *testing.T) {
	handle := func(context.Context, string, json.RawMessage) (any, error) { return nil, nil }
	for want, op := range map[string]patchbay.Operation{
		"needs a Handle": {Name: "a"},
		"defined twice":  {Name: "jobs.list", Handle: handle},
		"invalid JSON":   {Name: "a", Handle: handle, InputSchema: `{"type": 1}`},
		"choose low":     {Name: "a", Handle: handle, Risk: "none"},
	} {
		if _, err := patchbay.Open(t.Context(), patchbay.Config{Operations: []patchbay.Operation{op}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
