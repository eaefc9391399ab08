package checkpoints

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

var big = strings.Repeat("more than an ignored file may have\n", 5)

func TestRepositoriesAreNeitherTouchedNorRun(t *testing.T) {
	r := newRig(t)
	r.write(".gitattributes", "* text eol=lf filter=trap\n", "crlf.txt", "a\r\nb\r\n", "nested/work.txt", "mine")
	for _, dir := range []string{".", "nested"} {
		r.git(dir, "init", "-q")
		r.git(dir, "add", "*.txt")
		for _, setting := range []string{"core.fsmonitor", "filter.trap.clean", "filter.trap.smudge"} {
			r.git(dir, "config", setting, "touch '"+r.at("ran")+"'")
		}
	}
	want := r.picture()
	held := r.call(func() {
		r.equal(r.picture(), want)
		r.remove("crlf.txt", "nested/work.txt")
		r.write("new/deep/file", "litter")
	})
	r.equal([]bool{held.Holds("nested/work.txt"), held.Holds("nested"), held.Holds(".git/HEAD")}, []bool{true, false, false})
	r.undo(Request{})
	r.equal(r.picture(), want)

	r.call(func() { r.remove("nested") }, "nested")
	r.equal(r.undo(Request{}).Left, []Left{{Path: "nested/.git", Why: "it was not held: a repository"}})
	r.equal(r.read("nested/work.txt"), "mine")
}

func TestWhatIsHeldAgreesWithGit(t *testing.T) {
	r := newRig(t)
	r.git(".", "init", "-q")
	r.write(".gitignore", "\ufeffbuild/\r\n*.log\r\n!keep.log\r\n/top\r\ndocs/**/gen\r\n.env\r\n", "sub/.gitignore", "!build/\n[a-c].tmp\n",
		".git/info/exclude", "*.mine\n", "../.config/git/ignore", "*.swp\n")
	files := []string{"build/out", "build/tracked", "build/in/tracked", "sub/build/out", "x.log", "keep.log", "tracked.log", "top", "sub/top",
		"docs/a/b/gen/x", "docs/a/x", "sub/a.tmp", "sub/d.tmp", "a.tmp", "x.mine", "sub/x.swp", "node_modules/x", "данные/x.log"}
	for _, file := range files {
		r.write(file, big)
	}
	r.write(".env", "small", "build/small", "small")
	r.git(".", "add", "-f", "build/tracked", "build/in/tracked", "tracked.log")
	seenByGit := strings.Split(r.git(".", "ls-files", "-z", "--cached", "--others", "--exclude-standard"), "\x00")

	held := r.call(func() { r.remove(append(files, ".env", "build/small")...) })
	r.undo(Request{})
	for _, file := range files {
		want := slices.Contains(seenByGit, file)
		if isBack := r.read(file) == big; isBack != want || held.Holds(file) != want {
			t.Errorf("%s: Git sees it: %v, held: %v, back: %v", file, want, held.Holds(file), isBack)
		}
	}
	r.equal([]string{r.read(".env"), r.read("build/small")}, []string{"small", "(none)"})
}

func TestACallThatChangesTheRulesLosesNothing(t *testing.T) {
	r := newRig(t)
	r.write(".gitignore", "data/\n", "data/precious", "old", "src/work", big)
	want := r.picture()
	r.call(func() { r.write(".gitignore", "src/\n", "src/work", big+big, "src/litter", "", "dump", "") })
	r.undo(Request{})
	r.equal(r.picture(), want)
}

func TestNamedPathsAreHeldWhereverTheyLie(t *testing.T) {
	r := newRig(t)
	r.write("node_modules/x/index.js", "patched", "../notes", "outside")
	want := r.picture()
	r.equal(r.call(func() {}).Holds("node_modules/x"), false)
	r.equal(r.wouldHold("node_modules"), true)
	held := r.call(func() { r.remove("node_modules", "../notes") }, "node_modules", "../notes")
	r.equal([]bool{held.Holds("node_modules/x"), held.Holds("../notes"), held.Holds("other")}, []bool{true, true, false})
	r.undo(Request{})
	r.equal(r.picture(), want)
	r.equal(r.read("../notes"), "outside")
}

func TestTheHomeFolderAndLargeWorkspacesHoldOnlyWhatIsNamed(t *testing.T) {
	for _, cause := range []Cause{Home, TooMuch} {
		r := newRig(t)
		if cause == Home {
			r.root = r.home
		} else {
			r.limits.WorkspaceFiles = 5
		}
		for i := range 10 {
			r.write(fmt.Sprint("file", i), "old")
		}
		r.Start(r.root)
		held, err := r.Before(t.Context(), r.root, Call{Session: "s", Opaque: true, Paths: []string{"file1"}})
		r.check(err)
		r.equal([]any{held.Holds("file1"), held.Holds("file2"), r.filesRead.Load()}, []any{true, false, int64(1)})
		r.write("file1", "new")
		r.equal(r.list()[0].Lacks, []Lack{{Path: ".", Cause: cause}})
		r.undo(Request{})
		r.equal(r.read("file1"), "old")
	}
}

func TestAScriptOfWhichNothingIsHeldIsListedAndNamedBeforeAnUndo(t *testing.T) {
	r := newRig(t)
	r.root = r.home
	r.write("a", "0", "b", "0")
	r.call(func() { r.write("a", "1") }, "a")
	r.call(func() { r.remove("b") })
	r.equal([]any{r.list()[0].Missed, r.list()[0].Lacks}, []any{true, []Lack{{Path: ".", Cause: Home}}})
	r.equal(r.plan(Request{}).Lacks, []Lack{{Path: ".", Cause: "a later call was missed: call 2"}})
}

func TestThePatchbayHomeIsNeverHeld(t *testing.T) {
	r := newRig(t)
	r.write("../.patchbay/token", "secret")
	held := r.call(func() {}, r.home, "../.patchbay/token")
	r.equal([]any{held.Holds("../.patchbay/token"), r.filesRead.Load()}, []any{false, int64(0)})
	info, err := os.Stat(filepath.Join(r.options.Dir, "checkpoints.db"))
	r.check(err)
	r.equal(info.Mode(), os.FileMode(0o600))
}

func TestAnUnchangedFileIsReadOnce(t *testing.T) {
	r := newRig(t)
	later := func() time.Time { return time.Now().Add(time.Minute) }
	r.write("a", "1", "b/c", "2", "huge", "")
	r.check(os.Truncate(r.at("huge"), 5<<30))
	r.fileTime = later
	r.Start(r.root)
	r.call(func() {})
	r.call(func() {}, "b")
	r.equal(r.filesRead.Load(), int64(2))
	r.restart()
	r.fileTime = later
	r.call(func() { r.write("a", "longer") })
	r.equal(r.filesRead.Load(), int64(1))
}

func TestAFileIsReadAgainIfItWasSeenInTheTickOfItsWrite(t *testing.T) {
	r := newRig(t)
	tick := time.Now().Add(-time.Minute) // the clock has not moved on from the write
	r.fileTime = func() time.Time { return tick }
	r.write("a", "1")
	r.call(func() {})
	r.equal(r.filesRead.Load(), int64(2))
}

func TestWhatIsNotHeldIsNamed(t *testing.T) {
	r := newRig(t)
	r.write("huge", "", "node_modules/x", "", "chunks", strings.Repeat(rand.Text(), 100_000))
	r.check(os.Truncate(r.at("huge"), 5<<30))
	r.check(syscall.Mkfifo(r.at("pipe"), 0o600))
	want := r.read("chunks")
	r.equal([]bool{r.wouldHold("."), r.wouldHold("pipe")}, []bool{false, true})
	r.call(func() { r.remove("huge", "node_modules", "pipe", "chunks") })
	lacks := []Lack{{Path: "huge", Cause: TooLarge}, {Path: "pipe", Cause: Special}, {Path: "node_modules", Cause: Ignored}}
	r.equal(r.list()[0].Lacks, lacks)
	plan := r.plan(Request{Force: true})
	r.equal([]any{plan.Lacks, len(plan.Left), len(plan.Steps)}, []any{lacks, 3, 1})
	r.undo(Request{})
	r.equal(r.read("chunks") == want, true)
}

func TestALateCheckpointIsMarked(t *testing.T) {
	r := newRig(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	held, err := r.Before(ctx, r.root, Call{Session: "s", Opaque: true})
	r.equal([]bool{errors.Is(err, context.Canceled), held.Holds("a")}, []bool{true, false})
	r.equal([]any{r.list()[0].Missed, r.plan(Request{Since: 1}).Lacks}, []any{true, []Lack{{Path: ".", Cause: Late}}})
}

func TestAFullDiskIsMarkedAndLosesNothing(t *testing.T) {
	r := newRig(t)
	r.write("a", "old")
	r.call(func() { r.write("a", "new") })
	noise := make([]byte, 3<<20)
	_, _ = rand.Read(noise)
	r.write("noise", string(noise))

	var limit syscall.Rlimit
	r.check(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	r.check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max}))
	_, err := r.Before(t.Context(), r.root, Call{Session: "s", Summary: "make", Opaque: true})
	r.check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	r.equal([]bool{err != nil, r.wouldHold("a")}, []bool{true, false})
	r.equal(r.list()[0].Lacks, []Lack{{Path: ".", Cause: NotStored}})
	r.equal(r.plan(Request{}).Lacks, []Lack{{Path: ".", Cause: "a later call was missed: make"}})
	r.undo(Request{})
	r.equal(r.read("a"), "old")
}

func TestADamagedStoreIsBegunAgain(t *testing.T) {
	r := newRig(t)
	r.write("a", "old", "../.patchbay/checkpoints/checkpoints.db", strings.Repeat("not a database", 1000))
	r.call(func() { r.remove("a") })
	r.undo(Request{})
	r.equal(r.read("a"), "old")
}

func TestADeletedStoreIsBegunAgain(t *testing.T) {
	r := newRig(t)
	r.call(func() { r.write("a", "old") })
	r.check(os.RemoveAll(r.options.Dir))
	r.call(func() { r.remove("a") })
	r.restart()
	r.undo(Request{})
	r.equal(r.read("a"), "old")
}

func TestTheOldestGoesFirst(t *testing.T) {
	r := newRig(t)
	var contents []string
	for range 6 {
		noise := make([]byte, 300_000)
		_, _ = rand.Read(noise)
		contents = append(contents, string(noise))
		r.call(func() { r.write("a", string(noise)) })
		r.clock.Advance(24 * time.Hour)
	}
	r.clock.Advance(9 * 24 * time.Hour)
	r.check(r.Clean(t.Context()))
	r.equal(len(r.list()), 5)

	r.limits.StoreBytes = 1_200_000
	r.check(r.Clean(t.Context()))
	r.equal(len(r.list()), 2)
	info, err := os.Stat(filepath.Join(r.options.Dir, "checkpoints.db"))
	r.check(err)
	r.equal(info.Size() <= r.limits.StoreBytes, true)
	r.limits.StoreBytes = 1 << 30
	r.undo(Request{Since: r.list()[1].ID})
	r.equal(r.read("a") == contents[3], true)

	r.limits.Idle = time.Hour
	r.clock.Advance(15 * 24 * time.Hour)
	r.check(r.Clean(t.Context()))
	r.equal([]int{len(r.workspaces), len(r.list())}, []int{0, 0})
}

func TestAWorkspaceInThePrivateFolderIsHeldAlone(t *testing.T) {
	r := newRig(t)
	r.root = filepath.Join(r.home, ".patchbay", "workspace")
	r.write("a", "work", "../secrets.json", "{}")
	held := r.call(func() { r.remove("a") })
	r.equal([]bool{held.Holds("a"), r.wouldHold("../secrets.json"), r.wouldHold("../checkpoints")}, []bool{true, false, false})
	r.undo(Request{})
	r.equal(r.read("a"), "work")
}
