package checkpoints

import (
	"errors"
	"os"
	"strings"
	"testing"
)

func TestThePersonsEditsOutliveAnUndo(t *testing.T) {
	r := newRig(t)
	r.write("a", "0", "b", "0", "c", "0")
	r.call(func() { r.write("a", "1") })
	r.write("mine", "between calls")
	r.call(func() { r.write("b", "1", "c", "1") })
	r.write("c", "mine")
	r.equal(r.undo(Request{Turn: true}).Left, []Left{{"c", changedSince, true}})
	r.equal([]string{r.read("a"), r.read("b"), r.read("c"), r.read("mine")}, []string{"0", "0", "mine", "between calls"})

	forced := r.undo(Request{Force: true})
	r.equal(r.read("c"), "0")
	r.undo(Request{Since: forced.ID})
	r.equal(r.read("c"), "mine")
}

func TestAnEditBetweenTwoCallsToOneFileIsLeft(t *testing.T) {
	r := newRig(t)
	r.call(func() { r.write("a", "1") })
	r.write("a", "mine")
	r.call(func() { r.write("a", "mine and 2") })
	r.equal(r.plan(Request{Turn: true}).Left, []Left{{"a", changedSince, true}})
}

func TestEachUndoGoesFurtherBack(t *testing.T) {
	r := newRig(t)
	r.call(func() { r.write("a", "1") }, "a")
	r.call(func() { r.write("a", "2", "b", "2") })
	r.write("b", "mine")
	r.undo(Request{})
	r.equal(r.read("a"), "1")
	second := r.undo(Request{})
	r.equal(r.read("a"), "(none)")
	_, err := r.Plan(t.Context(), r.root, Request{})
	r.equal(errors.Is(err, ErrNothingToUndo), true)

	r.undo(Request{Since: second.ID})
	r.equal(r.read("a"), "1")
	r.undo(Request{})
	r.equal(r.read("a"), "(none)")
}

func TestTurnsPathsAndWhatTheAssistantIsTold(t *testing.T) {
	r := newRig(t)
	prompt := func() []string {
		undone, err := r.Prompt(t.Context(), r.root, "s")
		r.check(err)
		return undone
	}
	prompt()
	r.call(func() { r.write("first", "") })
	prompt()
	r.call(func() { r.write("d/x", "", "y", "") })
	r.call(func() { r.write("z", "") }, "z")
	r.undo(Request{Paths: []string{"d"}})
	r.equal([]string{r.read("d/x"), r.read("y")}, []string{"(none)", ""})
	r.undo(Request{Turn: true})
	r.restart()
	r.equal(prompt(), []string{"d", "d/x", "y", "z"})
	r.equal(prompt(), []string(nil))
}

func TestACallWithNoEndIsSettledByTheNext(t *testing.T) {
	r := newRig(t)
	r.begin("s")
	r.write("patched", "")
	r.call(func() { r.write("edited", "") }, "edited")
	r.write("mine", "")
	r.call(func() {})
	r.check(r.EndTurn(t.Context(), r.root, "s"))
	list := r.list()
	r.equal([]any{len(list), list[0].Changed, list[1].Changed, list[1].Unconfirmed}, []any{2, []string{"edited"}, []string{"patched"}, true})
}

func TestALongCallKeepsWhatItChangedWhileOthersRan(t *testing.T) {
	for _, other := range []string{"s", "other"} {
		r := newRig(t)
		_, endLong := r.begin("s")
		_, endEdit := r.begin(other, "edited")
		r.write("edited", "", "built", "")
		endEdit()
		_, endShort := r.begin(other)
		endShort()
		r.write("linked", "")
		endLong()
		list := r.list()
		r.equal([][]string{list[0].Changed, list[1].Changed}, [][]string{{"edited"}, {"built", "linked"}})
	}
}

func TestAPlanIsCheckedAgainAndNeverFollowsALink(t *testing.T) {
	r := newRig(t)
	r.write("a", "0", "d/x", "0", "../outside/keep", "")
	r.call(func() { r.write("a", "1"); r.remove("d/x") })
	plan := r.plan(Request{Force: true})
	r.write("a", "mine")
	r.remove("d")
	r.check(os.Symlink("../outside", r.at("d")))
	outcome, err := r.Undo(t.Context(), plan)
	r.check(err)
	r.equal(outcome.Left, []Left{{"a", changedSince, true}, {Path: "d/x", Why: errThroughLink.Error()}})
	r.equal([]string{r.read("a"), r.read("../outside/x")}, []string{"mine", "(none)"})
	again := r.plan(Request{Force: true})
	r.equal([]any{again.Left, again.Digest() == plan.Digest()}, []any{[]Left{{Path: "d/x", Why: noFolder}}, false})
}

func TestAWorkspaceThatWasDeletedComesBack(t *testing.T) {
	r := newRig(t)
	r.write("d/a", "0", ".gitignore", "*.log\n")
	want := r.picture()
	r.call(func() { r.write("new.log", big) })
	r.undo(Request{})
	r.equal(r.picture(), want)
	r.call(func() { r.remove(".") })
	r.undo(Request{})
	r.equal(r.picture(), want)
}

func TestDiff(t *testing.T) {
	r := newRig(t)
	r.write("text", "a\nb\n", "run", "")
	r.call(func() {
		r.write("text", "a\nc\n", "binary", "\x00", "long", strings.Repeat("x", 2000))
		r.check(os.Chmod(r.at("run"), 0o755))
		r.check(os.Symlink("text", r.at("link")))
	})
	_, diffs, err := r.Diff(t.Context(), r.root, r.list()[0].ID)
	r.check(err)
	got := map[string]string{}
	for _, d := range diffs {
		got[d.Path] = strings.Join(d.Notes, "; ") + d.Unified
	}
	r.equal(got, map[string]string{
		"text": "--- a/text\n+++ b/text\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n", "run": "mode 644 became 755",
		"binary": "new file; binary", "long": "new file; too large to compare", "link": `new link; it leads to "text"`,
	})
	_, _, err = r.Diff(t.Context(), r.home, r.list()[0].ID)
	r.equal(errors.Is(err, ErrNotFound), true)
}

func TestAFolderThatMayNotBeWrittenComesAndGoes(t *testing.T) {
	r := newRig(t)
	r.write("old/a", "0")
	r.check(os.Chmod(r.at("old"), 0o555))
	want := r.picture()
	r.call(func() {
		r.check(os.Chmod(r.at("old"), 0o755))
		r.remove("old")
		r.write("new/b", "1")
		r.check(os.Chmod(r.at("new"), 0o555))
	})
	r.undo(Request{})
	r.equal(r.picture(), want)
	r.check(os.Chmod(r.at("old"), 0o755))
}
