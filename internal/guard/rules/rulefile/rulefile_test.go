package rulefile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/patchbay-host/patchbay/internal/base/stamp"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
)

func rule(id string) []byte {
	return []byte("[[rule]]\nid = '" + id + "'\ncommand = 'npm publish'\ndecision = 'deny'\n")
}

type home struct {
	*testing.T
	*File
	dir, path string
	alerts    int
}

func newHome(t *testing.T) *home {
	h := &home{T: t, dir: t.TempDir()}
	h.path = filepath.Join(h.dir, Name)
	h.open()
	t.Cleanup(func() { h.Close() })
	return h
}

func (h *home) open() {
	h.File = Open(h.dir, guests.Catalogue(h.T, nil).Bounds(), func(c Change) {
		if c.Broke {
			h.alerts++
		}
	})
}

func (h *home) restart() {
	h.Close()
	h.open()
}

func (h *home) check(errs ...error) {
	h.Helper()
	if err := errors.Join(errs...); err != nil {
		h.Fatal(err)
	}
}

func (h *home) save(content []byte) { h.check(os.WriteFile(h.path, content, 0o600)) }

func (h *home) expect(id, warning string) {
	h.Helper()
	state, got := h.Current(), ""
	for _, r := range state.Rules.All() {
		got += r.Rule
	}
	if got != id || !strings.Contains(state.Warning(), warning) || (warning == "") != (state.Mistake == nil) {
		h.Fatalf("got the rule %q and the warning %q; want %q and %q", got, state.Warning(), id, warning)
	}
}

func TestEachSaveCountsAtOnce(t *testing.T) {
	h := newHome(t)
	h.expect("", "")
	for _, id := range strings.Split("abcdefghij", "") { // of one size, and mostly within one tick
		h.save(rule(id))
		h.expect(id, "")
	}
	other := filepath.Join(t.TempDir(), "dotfile")
	h.check(os.WriteFile(h.path+".new", rule("k"), 0o600), os.Rename(h.path+".new", h.path))
	h.expect("k", "")
	h.check(os.WriteFile(other, rule("l"), 0o600), os.Remove(h.path), os.Symlink(other, h.path))
	h.expect("l", "")
	h.check(os.WriteFile(other, rule("m"), 0o600))
	h.expect("m", "")
}

func TestASaveLongAfterTheLastIsSeenByItsStamp(t *testing.T) {
	h := newHome(t)
	h.save(rule("a"))
	h.expect("a", "")
	h.seen.stamp = stamp.Take(h.path, time.Now().Add(time.Minute))
	if !h.seen.stamp.HoldsFor(h.path) {
		t.Error("an unchanged file would be read again")
	}
	h.save(rule("longer"))
	h.expect("longer", "")
}

func TestWhatCannotBeReadKeepsTheLastGoodRules(t *testing.T) {
	for warning, breakIt := range map[string]func(path string) error{
		`rules.toml:5: a rule has no key "unles"`: func(path string) error { return os.WriteFile(path, append(rule("b"), "unles = 1"...), 0o600) },
		"larger than":        func(path string) error { return os.WriteFile(path, make([]byte, 2<<20), 0o600) },
		"not a regular file": func(path string) error { return unix.Mkfifo(path, 0o600) },
		"it is a link":       func(path string) error { return os.Symlink("gone", path) },
	} {
		h := newHome(t)
		h.save(rule("a"))
		h.expect("a", "")
		h.check(os.Remove(h.path), breakIt(h.path))
		h.expect("a", warning)
		h.restart()
		h.expect("a", warning)
	}
}

func TestTheOwnerIsToldOnceOfEachBreak(t *testing.T) {
	h := newHome(t)
	for _, content := range []string{"[", "[[", string(rule("a")), "["} {
		h.save([]byte(content))
		h.Current()
		h.restart()
	}
	h.Close()
	if h.alerts != 2 {
		t.Errorf("%d alerts, want 2", h.alerts)
	}
}

func TestDeletedRulesDoNotComeBack(t *testing.T) {
	h := newHome(t)
	h.save(rule("a"))
	h.restart()
	h.check(os.Remove(h.path))
	h.expect("", "")
	h.save([]byte("["))
	h.restart()
	h.expect("", "none of the owner's rules count")
}
