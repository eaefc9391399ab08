package checkpoints

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/patchbay-host/patchbay/internal/base/clock"
)

// rig is a store and a workspace, in a made-up home folder.
type rig struct {
	*testing.T
	*Store
	home, root string
	clock      *clock.Virtual
	calls      int
}

func optionsIn(home string, c clock.Clock) Options {
	return Options{
		Dir: filepath.Join(home, ".patchbay", "checkpoints"), Private: filepath.Join(home, ".patchbay"), UserHome: home,
		Clock: c, Log: slog.New(slog.DiscardHandler),
		Limits: Limits{
			Age: 14 * 24 * time.Hour, StoreBytes: 1 << 30, FileBytes: 4 << 20, IgnoredFileBytes: 100,
			WorkspaceFiles: 1000, WorkspaceBytes: 64 << 20, OpenCalls: 16, CallTime: time.Hour,
			Idle: 1000 * time.Hour, Lacks: 100, DiffFileBytes: 1000, DiffBytes: 10_000,
		},
	}
}

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func newRig(t *testing.T) *rig {
	home := resolve(t.TempDir())
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	r := &rig{T: t, home: home, root: filepath.Join(home, "my project"), clock: clock.NewVirtual(epoch)}
	r.check(os.Mkdir(r.root, 0o755))
	r.check(os.Mkdir(filepath.Join(home, ".patchbay"), 0o700))
	r.Store = New(optionsIn(home, r.clock))
	t.Cleanup(func() { r.check(r.Close()) })
	return r
}

func (r *rig) restart() {
	r.check(r.Close())
	r.Store = New(optionsIn(r.home, r.clock))
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) equal(got, want any) {
	r.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		r.Fatalf("(-want +got)\n%s", diff)
	}
}

func (r *rig) at(path string) string { return filepath.Join(r.root, path) }

// write takes names and contents in turn.
func (r *rig) write(files ...string) {
	r.Helper()
	for i := 0; i < len(files); i += 2 {
		r.check(os.MkdirAll(filepath.Dir(r.at(files[i])), 0o755))
		r.check(os.WriteFile(r.at(files[i]), []byte(files[i+1]), 0o644))
	}
}

func (r *rig) remove(paths ...string) {
	for _, path := range paths {
		r.check(os.RemoveAll(r.at(path)))
	}
}

func (r *rig) read(path string) string {
	content, err := os.ReadFile(r.at(path))
	if err != nil {
		return "(none)"
	}
	return string(content)
}

func (r *rig) git(dir string, args ...string) string {
	r.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir = r.at(dir)
	printed, err := cmd.Output()
	r.check(err)
	return string(printed)
}

// begin opens a call, which is opaque unless it names paths.
func (r *rig) begin(session string, paths ...string) (held Coverage, end func()) {
	r.Helper()
	r.calls++
	key := fmt.Sprint("call ", r.calls)
	held, err := r.Before(r.Context(), r.root, Call{Session: session, Key: key, Summary: key, Opaque: len(paths) == 0, Paths: paths})
	r.check(err)
	return held, func() { r.check(r.After(r.Context(), r.root, session, key)) }
}

func (r *rig) call(do func(), paths ...string) Coverage {
	r.Helper()
	held, end := r.begin("s", paths...)
	do()
	end()
	return held
}

func (r *rig) wouldHold(path string) bool {
	return r.Foresee(r.Context(), r.root, Call{Paths: []string{path}}).Holds(path)
}

func (r *rig) list() []Checkpoint {
	r.Helper()
	list, err := r.List(r.Context(), r.root)
	r.check(err)
	return list
}

func (r *rig) plan(request Request) Plan {
	r.Helper()
	plan, err := r.Plan(r.Context(), r.root, request)
	r.check(err)
	return plan
}

func (r *rig) undo(request Request) Outcome {
	r.Helper()
	outcome, err := r.Undo(r.Context(), r.plan(request))
	r.check(err)
	return outcome
}

// picture is everything in the workspace, found without the code under test.
func (r *rig) picture() map[string]string {
	picture := map[string]string{}
	r.check(filepath.Walk(r.root, func(path string, info fs.FileInfo, err error) error {
		r.check(err)
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			data, err := os.ReadFile(path)
			r.check(err)
			content = fmt.Sprintf("%x", sha256.Sum256(data))
		}
		picture[path[len(r.root):]] = fmt.Sprint(info.Mode(), " ", content)
		return nil
	}))
	return picture
}
