package station_test

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/host/js"
	"github.com/patchbay-host/patchbay/internal/clock"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/internal/wiring/config"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/registry"
)

// The home in testdata was written by a release, and never changes. Its plugin
// "marker" is a guest built for ABI 1. A new format adds a home beside it.
func TestAReleasedHomeOpensWhole(t *testing.T) {
	if js.BuiltIn() == nil && os.Getenv("PATCHBAY_TEST_ALL") == "" {
		t.Skip("needs the JavaScript engine; make test fetches it")
	}
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	home := t.TempDir()
	check(os.CopyFS(home, os.DirFS("testdata/released/format-5")))
	file, err := config.Load(home)
	check(err)
	if file.Projects[0].ID != "default" {
		t.Errorf("the projects are %v", file.Projects)
	}

	logged := make(chan string, 16)
	s, err := station.Open(t.Context(), station.Config{
		Catalogue: guests.Catalogue(t, nil), Home: home, CacheDir: guests.CacheDir(),
		Clock: clock.NewVirtual(time.Date(2026, 12, 26, 0, 0, 0, 0, time.UTC)), // before any of it is due to be pruned
		OnLog: func(line host.LogLine) { logged <- line.Text },
	})
	check(err)
	defer s.Close()
	expect := func(operation, input string, wanted ...string) error {
		result, err := s.Registry.Invoke(t.Context(), registry.TheOwner, registry.Request{Operation: operation, Input: []byte(input)})
		if at := slices.IndexFunc(wanted, func(want string) bool { return !strings.Contains(string(result.JSON), want) }); at >= 0 {
			return errors.Join(err, errors.New(operation+" lacks "+wanted[at]+" in "+string(result.JSON)))
		}
		return err
	}
	for poll := time.Tick(10 * time.Millisecond); expect("plugins.list", "", `"loading"`) == nil; {
		<-poll
	}

	check(errors.Join(
		expect("plugins.list", "", `"id":"marker"`, `"id":"counter"`, `"value":"round"`, `"grant":"hook:onTurnInput"`),
		expect("jobs.trace", `{"id":"2e0c3495-18b"}`, `"result":"Finished in format1 (round 1)"`, `"plugin":"marker"`),
		expect("boards.paired", "", `"id":"aabbccddeeff"`, "Simulated board"),
		expect("operation.get", `{"operationId":"8783e9f2-af3a-44be-bd3c-de546d5d89dc"}`, "remoteListingVerified"),
		expect("access.get", "", `"enabled":true`, `"/switch"`),
		expect("favorites.list", "", `"/switch"`),
		expect("shell.policies", "", "commandApproval", "echo allowed"),
		expect("approvals.list", "", "Left waiting"),
		expect("jobs.confirm", `{"id":"6d8619e5-aae"}`),
		expect("jobs.wait", `{"id":"6d8619e5-aae"}`, `"result":"Left waiting in format1 (round 2)"`),
	))
	_, board, done := s.Roster.Identify(t.Context(), "8e9d5ea41f4f1ecf1f4ace7b7e1d3bc8b7f32833e092d708720a50d73bd89243")
	defer done()
	if board == nil || board.ID != "aabbccddeeff" {
		t.Errorf("the paired board's token now identifies %v", board)
	}
	if line := <-logged; line != "ABI 1 guest" {
		t.Errorf("the guest logged %q", line)
	}
}
