package checkpoints

import (
	"os"
	"slices"
	"testing"
	"time"
)

func (r *rig) date(path string, fromNow time.Duration) {
	r.check(os.Chtimes(r.at(path), time.Time{}, time.Now().Add(fromNow)))
}

func TestForceDestroysNothingThatCouldNotComeBack(t *testing.T) {
	r := newRig(t)
	r.write("grown", "0", "huge", "")
	r.check(os.Truncate(r.at("huge"), 5<<20))
	r.call(func() { r.write("grown", "1"); r.check(os.Rename(r.at("huge"), r.at("renamed"))) })
	r.check(os.Truncate(r.at("grown"), 5<<20))
	want := r.picture()
	for _, force := range []bool{false, true} {
		left := r.undo(Request{Force: force}).Left
		r.equal([]any{len(left), left[0].Forceable, r.picture()}, []any{3, false, want})
	}
}

func TestWhatWasNotHeldStaysUnderItsNewName(t *testing.T) {
	for _, old := range []string{".git/HEAD", "node_modules/HEAD"} {
		r := newRig(t)
		r.write(old, "the only copy", "held", "0")
		folder := r.at(old + "/..")
		r.check(os.Mkdir(folder+"/refs", 0o755))
		r.date(old, -time.Hour)
		r.date("held", -time.Hour)
		r.call(func() { r.write("earlier", "2"); r.date("earlier", -time.Hour) })
		r.call(func() {
			r.check(os.Rename(folder, r.at("aside")))
			r.check(os.Rename(r.at("held"), r.at("renamed")))
			r.write("junk", "1")
		})
		r.equal(slices.Contains(r.undo(Request{Turn: true}).Left, Left{"aside", mayBeMoved, true}), true)
		r.equal([]string{r.read("aside/HEAD"), r.read("held")}, []string{"the only copy", "0"})
		r.equal([]string{r.read("renamed"), r.read("junk"), r.read("earlier")}, []string{"(none)", "(none)", "(none)"})
		r.check(os.Remove(r.at("aside/refs")))
		r.undo(Request{Force: true})
		r.equal(r.read("aside/HEAD"), "(none)")
	}
}

func TestWorkLongAfterACallWithNoEndIsLeft(t *testing.T) {
	for _, ends := range []bool{false, true} {
		r := newRig(t)
		r.write("soon", "0", "later", "0", "deleted", "0")
		_, end := r.begin("s")
		r.write("soon", "1", "later", "1")
		r.remove("deleted")
		r.date("later", r.limits.Idle+time.Minute)
		r.list()
		want := "1"
		if ends {
			end()
			want = "0"
		}
		r.undo(Request{})
		r.equal([]string{r.read("soon"), r.read("deleted"), r.read("later")}, []string{"0", "0", want})
		r.undo(Request{Since: 1, Force: true})
		r.equal(r.read("later"), "0")
	}
}

func TestAnEditIsItsSessionsThoughAnothersScriptEndsFirst(t *testing.T) {
	r := newRig(t)
	_, endScript := r.begin("s")
	_, endEdit := r.begin("other", "edited")
	r.write("edited", "", "built", "")
	endScript()
	endEdit()
	list := r.list()
	r.equal([][]string{list[0].Changed, list[len(list)-1].Changed}, [][]string{{"edited"}, {"built"}})
}
