package loader_test

import (
	"encoding/json"
	"io/fs"
	"log/slog"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/patchbay-host/patchbay"
	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/registry"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) {
	patchbay.UseChildProcesses()
	goleak.VerifyTestMain(m)
}

type limits = map[string]int64

// rig is a whole host that compiles in child processes.
type rig struct {
	*station.Station
	t   *testing.T
	log strings.Builder
}

func newRig(t *testing.T, cacheDir string, changed limits) *rig {
	t.Helper()
	r := &rig{t: t}
	log := slog.New(slog.NewTextHandler(&r.log, &slog.HandlerOptions{Level: slog.LevelWarn}))
	var err error
	r.Station, err = station.Open(t.Context(), station.Config{Catalogue: guests.Catalogue(t, changed), CacheDir: cacheDir, Log: log})
	check(t, err)
	t.Cleanup(func() { check(t, r.Close()) })
	return r
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (r *rig) try(folder fs.FS) error {
	_, err := r.Load(r.t.Context(), folder, host.Options{Replace: true})
	return err
}

// answers loads folder as the plugin p, and checks the answer of its operation.
func (r *rig) answers(folder fs.FS, want string) {
	r.t.Helper()
	check(r.t, r.try(folder))
	result, err := r.Registry.Invoke(r.t.Context(), registry.TheOwner, registry.Named("p/do"))
	if err != nil || string(result.JSON) != want {
		r.t.Fatalf("got %s, %v; want %s", result.JSON, err, want)
	}
}

// warned closes the host, and checks how often it has warned.
func (r *rig) warned(times int) {
	r.t.Helper()
	check(r.t, r.Close())
	if log := r.log.String(); strings.Count(log, "\n") != times || strings.Count(log, "the compile cache has a fault") != times {
		r.t.Fatalf("want %d warnings, got %q", times, log)
	}
}

func doing(schema string) guests.Keys {
	return guests.Keys{"operations": []guests.Keys{{"id": "do", "kind": "once", "inputSchema": json.RawMessage(schema)}}}
}

// module returns a plugin that answers with {}. Each n gives another module.
func module(n int) fstest.MapFS { return guests.Folder("p", guests.SlowToCompile(n), doing("{}")) }

// script returns a plugin that answers with what it imports from answer.js.
func script(t *testing.T, answer string) fstest.MapFS {
	guests.NeedEngine(t)
	folder := guests.Script("p", "import answer from './answer'; export default {operations: {do: () => answer}}", doing(`{"maxProperties": 1}`))
	folder["answer.js"] = &fstest.MapFile{Data: []byte("export default " + answer)}
	return folder
}

// startsChild reports whether work started one. Every child has page faults.
func startsChild(t *testing.T, work func()) bool {
	var before, after syscall.Rusage
	check(t, syscall.Getrusage(syscall.RUSAGE_CHILDREN, &before))
	work()
	check(t, syscall.Getrusage(syscall.RUSAGE_CHILDREN, &after))
	return after.Minflt != before.Minflt
}
