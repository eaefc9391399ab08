package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/patchbay-host/patchbay/bench/hosts"
	"github.com/patchbay-host/patchbay/bench/measure"
	"github.com/patchbay-host/patchbay/bench/must"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/sdk/client"
)

var checkpointFiles = flag.Int("checkpoint-files", 10_000, "the `COUNT` of files in the smaller workspace; the larger has ten times as many")

// checkpoint compares a checkpoint with what other tools do: a commit's tree, in a Git folder of their own.
func checkpoint() {
	fmt.Println("A checkpoint's time is that of the whole installed hook: its shell and process, the default guards' verdict, and the checkpoint.")
	fmt.Println("Git's is that of git add -A and git write-tree, with no hook around them. An edit's has both of its hooks.")
	sizes := []int{*checkpointFiles, *checkpointFiles * 10}
	var edits []func() time.Duration
	for _, files := range sizes {
		ours := newCheckpointer()
		defer ours.close()
		makeProject(ours.Project, files)
		compareWithGit(ours, files)
		edits = append(edits, func() time.Duration { return timeEdit(ours) })
	}
	measure.Compare(rounds, func() (_, _ time.Duration) { return edits[1](), edits[0]() }).
		ReportCost(fmt.Sprintf("Checkpoint, an edit, %d files", sizes[1]), fmt.Sprint(sizes[0], " files"), 1.2)
}

const editedFile = "d0/d0/f0.go"

func nameOfFile(i int) string { return fmt.Sprintf("d%d/d%d/f%d.go", i/1000, i/10%100, i%10) }

// makeProject fills a repository with pieces of real source, each unlike the others, ten to a folder.
func makeProject(project string, files int) {
	source := sourceOf("net/http")
	for i := range files {
		path := filepath.Join(project, nameOfFile(i))
		if i%10 == 0 {
			must.Do(os.MkdirAll(filepath.Dir(path), 0o755))
		}
		piece := source[i*7919%(len(source)-4000):][:200+i*31%3800]
		must.Do(os.WriteFile(path, fmt.Appendf(nil, "// %d\n%s", i, piece), 0o644))
	}
	must.Do(os.WriteFile(filepath.Join(project, ".gitignore"), []byte("node_modules/\n*.log\n/bin\n"), 0o644))
	time.Sleep(2 * time.Second) // both sides read a file again if they first saw it just after its write
}

func compareWithGit(ours *checkpointer, files int) {
	size := fmt.Sprint(files, " files")
	var gitCPU time.Duration
	git := func(args ...string) {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env = ours.Project, append(os.Environ(), "GIT_DIR="+filepath.Join(ours.User, "shadow"), "GIT_WORK_TREE="+ours.Project)
		must.Do(cmd.Run())
		gitCPU += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	theirs := func() { git("add", "-A"); git("write-tree") }
	git("init", "-q")

	// The hook may give up on the first, and the list then waits for its end.
	first := func() { ours.before(""); ours.list() }
	memoryBefore := must.Get(ours.pid.Resident())
	measure.Compare(1, func() (_, _ time.Duration) { return measure.Typical(1, first), measure.Typical(1, theirs) }).
		ReportSpeed("First checkpoint, and a list, "+size, "git", measure.NoTarget)
	ours.after()

	var ourCPU time.Duration
	opaque := func() time.Duration {
		began := must.Get(ours.pid.CPU())
		took := measure.Typical(1, func() { ours.before("") })
		ourCPU += must.Get(ours.pid.CPU()) - began
		ours.after()
		return took
	}
	gitCPU = 0
	const runs = 15
	measure.Compare(runs, func() (_, _ time.Duration) { return opaque(), measure.Typical(1, theirs) }).
		ReportSpeed("Checkpoint, opaque, "+size, "git", 2)
	fmt.Printf("  the host's CPU time for one is about %s, and Git's %s\n", measure.Short(ourCPU/runs), measure.Short(gitCPU/runs))
	fmt.Printf("  the store takes %s; the host's resident memory is %s, and was %s before\n",
		text.Size(must.Get(ours.owner.HostStatus(ctx)).Checkpoints.Bytes), text.Size(must.Get(ours.pid.Resident())), text.Size(memoryBefore))

	ours.before("")
	must.Do(os.Remove(filepath.Join(ours.Project, nameOfFile(files-1))))
	fmt.Printf("  the hook of such a call's result takes %s\n", measure.Short(measure.Typical(1, ours.after)))
	expect(strings.Join(ours.list()[0].Changed, " "), nameOfFile(files-1))
}

// timeEdit times the hook before an edit, the edit, and the hook after it.
func timeEdit(ours *checkpointer) time.Duration {
	took := measure.Typical(20, func() {
		ours.before(editedFile)
		must.Do(os.WriteFile(filepath.Join(ours.Project, editedFile), []byte(time.Now().String()), 0o644))
		ours.after()
	})
	expect(strings.Join(ours.list()[0].Changed, " "), editedFile)
	return took
}

// checkpointer is a host that patchbay setup has made, which gets calls through its installed hook.
type checkpointer struct {
	*hosts.Guarded
	owner *client.Client
	pid   hosts.PID
	calls int
	call  map[string]any // the one that is open
}

func newCheckpointer() *checkpointer {
	c := &checkpointer{Guarded: must.Get(hosts.NewGuarded(*binary))}
	c.owner = must.Get(client.Dial(ctx, filepath.Join(c.Home, "owner.sock")))
	c.pid = hosts.PID(must.Get(c.owner.HostStatus(ctx)).PID)
	return c
}

// before begins a call that edits a file, or an opaque one if that is "".
func (c *checkpointer) before(file string) {
	c.calls++
	c.call = map[string]any{"tool_use_id": fmt.Sprint(c.calls), "tool_name": "Bash", "tool_input": map[string]string{"command": "./build.sh"}}
	if file != "" {
		c.call["tool_name"] = "Edit"
		c.call["tool_input"] = map[string]string{"file_path": filepath.Join(c.Project, file), "old_string": "a", "new_string": "b"}
	}
	expect(must.Get(c.Hook(c.Event("bench", "PreToolUse", c.call))), "")
}

func (c *checkpointer) after() {
	c.call["tool_response"] = map[string]string{"stdout": ""}
	expect(must.Get(c.Hook(c.Event("bench", "PostToolUse", c.call))), "")
}

func (c *checkpointer) list() []client.Checkpoint {
	return must.Get(c.owner.CheckpointsList(ctx, client.CheckpointsListInput{Folder: c.Project})).Checkpoints
}

func (c *checkpointer) close() {
	_ = c.owner.Close()
	c.Remove()
}
