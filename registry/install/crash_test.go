package install_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/registry/install"
)

// victim is the process that gets killed. Its order is a home, an action and
// the number of steps to survive.
func victim(t *testing.T, order []string) {
	r := newRig(t, func(c *station.Config) { c.Home = order[0] })
	steps, err := strconv.Atoi(order[2])
	check(t, err)
	install.AtEachStep(func(step string) {
		if steps--; steps < 0 {
			fmt.Print(step)
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			select {}
		}
	})
	if filepath.IsAbs(order[1]) {
		r.install(order[1])
	} else {
		check(t, r.manage(order[1]))
	}
}

func TestAKillAtAnyStepLeavesOneWholeVersion(t *testing.T) {
	if order := os.Getenv("VICTIM"); order != "" {
		victim(t, strings.Split(order, "\n"))
		return
	}
	installing := []string{"writing", "writing", "staged", "named", "started", "recorded"}
	for _, c := range []struct {
		action, before, after string
		steps                 []string
	}{
		{"install", "", "3", installing},
		{"update", "2", "3", installing},
		{"rollback", "2", "1", []string{"started", "recorded"}},
		{"delete", "2", "", []string{"started", "recorded", "trashed", "trashed"}},
	} {
		for n := range len(c.steps) + 1 { // the last survives, which shows that no step is missed
			t.Run(fmt.Sprint(c.action, n), func(t *testing.T) {
				t.Parallel()
				r, dir, action := newRig(t), t.TempDir(), c.action
				if c.before != "" {
					r.install(write(t, dir, notes("1", nil)))
					r.install(write(t, dir, notes("2", nil)))
					r.remember()
				}
				if c.after == "3" {
					action = write(t, dir, notes("3", nil))
				}
				check(t, r.Close())

				child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestAKillAtAnyStep")
				child.Env = append(os.Environ(), fmt.Sprintf("VICTIM=%s\n%s\n%d", r.config.Home, action, n), "GORACE=atexit_sleep_ms=0", "TMPDIR="+t.TempDir())
				output, err := child.CombinedOutput()
				if killed := child.ProcessState.Sys().(syscall.WaitStatus).Signaled(); n < len(c.steps) && (!killed || string(output) != c.steps[n]) || n == len(c.steps) && err != nil {
					t.Fatalf("%v: %s", err, output)
				}

				r.restart()
				want := c.after
				if n < slices.Index(c.steps, "recorded") {
					want = c.before
				}
				if want == "" {
					r.expect("", "")
					if left := r.folders("plugins"); len(left) > 0 || c.action == "delete" && len(r.folders("trash")) != 3 { // two versions, and the storage
						t.Errorf("left %q, trashed %q", left, r.folders("trash"))
					}
					return
				}
				r.expect(want, "active") // which has checked its digest
				if c.before != "" {
					if !r.remembers() || len(r.folders("plugins")) != 2 {
						t.Errorf("storage was lost, or files were left: %q", r.folders("plugins"))
					}
					check(t, r.manage("rollback"))
				}
			})
		}
	}
}
