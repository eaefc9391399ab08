package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/patchbay-host/patchbay/bench/measure"
	"github.com/patchbay-host/patchbay/bench/must"
	"github.com/patchbay-host/patchbay/internal/base/clock"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/guard/checkpoints"
)

// checkpointer takes the checkpoints of one workspace.
type checkpointer interface {
	// before begins a call that edits a file, or an opaque one if that is "".
	before(file string)
	after()
	// changed is what the last call that changed anything did.
	changed() []string
	storeDir() string
	memory() int64
	cpu() time.Duration
	close()
}

// checkpoint compares a checkpoint with what other tools do: a commit's tree, in a Git folder of their own.
func checkpoint() {
	dir := must.Get(os.MkdirTemp("", "bench-checkpoint"))
	defer os.RemoveAll(dir)
	var edits []func() time.Duration
	for _, files := range []int{10_000, 100_000} {
		home := filepath.Join(dir, fmt.Sprint(files))
		project := makeProject(home, files)
		ours := newEngine(home, project)
		defer ours.close()
		compareWithGit(ours, home, project, fmt.Sprintf("%d,000 files", files/1000))
		edits = append(edits, func() time.Duration { return timeEdit(ours, project) })
	}
	measure.Compare(rounds, func() (_, _ time.Duration) { return edits[1](), edits[0]() }).
		ReportCost("Checkpoint, an edit, 100,000 files", "10,000 files", 1.2)
}

const editedFile = "d0/d0/f0.go"

// makeProject makes a repository of pieces of real source, each unlike the others, ten to a folder.
func makeProject(home string, files int) string {
	project, source := filepath.Join(home, "project"), sourceOf("net/http")
	for i := range files {
		folder := filepath.Join(project, fmt.Sprint("d", i/1000), fmt.Sprint("d", i/10%100))
		if i%10 == 0 {
			must.Do(os.MkdirAll(folder, 0o755))
		}
		piece := source[i*7919%(len(source)-4000):][:200+i*31%3800]
		must.Do(os.WriteFile(filepath.Join(folder, fmt.Sprintf("f%d.go", i%10)), fmt.Appendf(nil, "// %d\n%s", i, piece), 0o644))
	}
	must.Do(os.WriteFile(filepath.Join(project, ".gitignore"), []byte("node_modules/\n*.log\n/bin\n"), 0o644))
	must.Do(exec.Command("git", "init", "-q", project).Run())
	time.Sleep(2 * time.Second) // both sides read a file again if they first saw it just after its write
	return project
}

func compareWithGit(ours checkpointer, home, project, size string) {
	var gitCPU time.Duration
	git := func(args ...string) {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env = project, append(os.Environ(), "GIT_DIR="+filepath.Join(home, "shadow"), "GIT_WORK_TREE="+project)
		must.Do(cmd.Run())
		gitCPU += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	theirs := func() { git("add", "-A"); git("write-tree") }
	var ourCPU time.Duration
	opaque := func() time.Duration {
		began := ours.cpu()
		took := measure.Typical(1, func() { ours.before("") })
		ourCPU += ours.cpu() - began
		ours.after()
		return took
	}
	git("init", "-q")
	measure.Compare(1, func() (_, _ time.Duration) { return opaque(), measure.Typical(1, theirs) }).
		ReportSpeed("First checkpoint, "+size, "git", measure.NoTarget)
	fmt.Printf("  its store takes %s, and its memory %s\n", text.Size(bytesIn(ours.storeDir())), text.Size(ours.memory()))

	ourCPU, gitCPU = 0, 0
	const runs = 15
	measure.Compare(runs, func() (_, _ time.Duration) { return opaque(), measure.Typical(1, theirs) }).
		ReportSpeed("Checkpoint, opaque, "+size, "git", 2)
	measure.Compare(1, func() (_, _ time.Duration) { return ourCPU / runs, gitCPU / runs }).
		ReportSpeed("  its CPU time", "git", measure.NoTarget)

	ours.before("")
	must.Do(os.Remove(filepath.Join(project, "d9/d99/f9.go")))
	ours.after()
	expect(strings.Join(ours.changed(), " "), "d9/d99/f9.go")
}

// timeEdit times the checkpoint before an edit, the edit, and the look after it.
func timeEdit(ours checkpointer, project string) time.Duration {
	took := measure.Typical(20, func() {
		ours.before(editedFile)
		must.Do(os.WriteFile(filepath.Join(project, editedFile), []byte(time.Now().String()), 0o644))
		ours.after()
	})
	expect(strings.Join(ours.changed(), " "), editedFile)
	return took
}

func bytesIn(dir string) (bytes int64) {
	for _, entry := range must.Get(os.ReadDir(dir)) {
		bytes += must.Get(entry.Info()).Size()
	}
	return bytes
}

// engine is the package alone, in this process.
type engine struct {
	store        *checkpoints.Store
	dir, project string
	heapBefore   int64
}

func newEngine(home, project string) checkpointer {
	dir := filepath.Join(home, "checkpoints")
	return &engine{dir: dir, project: project, heapBefore: liveHeap(), store: checkpoints.New(checkpoints.Options{
		Dir: dir, Private: dir, UserHome: home, Clock: clock.Real{}, Log: slog.Default(),
		Limits: checkpoints.Limits{
			Age: 24 * time.Hour, StoreBytes: 2 << 30, FileBytes: 64 << 20, IgnoredFileBytes: 1 << 20, WorkspaceFiles: 250_000,
			WorkspaceBytes: 1 << 30, OpenCalls: 64, CallTime: time.Hour, Idle: time.Hour, Lacks: 50,
		},
	})}
}

func (e *engine) before(file string) {
	call := checkpoints.Call{Session: "bench", Opaque: file == ""}
	if file != "" {
		call.Paths = []string{file}
	}
	must.Get(e.store.Before(context.Background(), e.project, call))
}

func (e *engine) after() { must.Do(e.store.After(context.Background(), e.project, "bench", "")) }

func (e *engine) changed() []string {
	return must.Get(e.store.List(context.Background(), e.project))[0].Changed
}

func (e *engine) storeDir() string { return e.dir }

func (e *engine) memory() int64 { return liveHeap() - e.heapBefore }

func (e *engine) cpu() time.Duration {
	var usage syscall.Rusage
	must.Do(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func (e *engine) close() { must.Do(e.store.Close()) }

func liveHeap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
