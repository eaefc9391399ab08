package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/rogpeppe/go-internal/testscript"
)

// TestCompiling has these commands besides those of hostScripts:
//
//	slow DIR     write a plugin that takes minutes to compile
//	compiling    wait until the host has a child that compiles, and set $child to its id
//	gone PID     wait until that process has ended
func TestCompiling(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the transcripts read /proc, and mount folders")
	}
	guests.NeedEngine(t)
	params := hostScripts(t, "compiling")
	params.Cmds["slow"] = func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(os.CopyFS(ts.MkAbs(args[0]), guests.Folder("slow", guests.SlowToCompile(20_000), nil)))
	}
	params.Cmds["compiling"], params.Cmds["gone"] = cmdCompiling, cmdGone
	params.Condition = func(string) (bool, error) { // there is one: mounts
		return exec.Command("unshare", "-rm", "true").Run() == nil, nil
	}
	testscript.Run(t, params)
}

// processState returns "" for a process that has ended, reaped or not.
func processState(pid string) (state, parent string) {
	stat, _ := os.ReadFile("/proc/" + pid + "/stat")
	_, afterName, _ := strings.Cut(string(stat), ") ")
	_, _ = fmt.Sscan(afterName, &state, &parent)
	return strings.TrimPrefix(state, "Z"), parent
}

func cmdCompiling(ts *testscript.TestScript, _ bool, _ []string) {
	poll(ts, "a child that compiles", func() bool {
		lines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
		for _, path := range lines {
			pid := filepath.Base(filepath.Dir(path))
			if _, parent := processState(pid); parent != ts.Getenv("pid") {
				continue
			}
			if line, _ := os.ReadFile(path); strings.HasSuffix(string(line), "compile\x00") {
				ts.Setenv("child", pid)
				return true
			}
		}
		return false
	})
}

func cmdGone(ts *testscript.TestScript, _ bool, args []string) {
	poll(ts, "process "+args[0]+" to end", func() bool {
		state, _ := processState(args[0])
		return state == ""
	})
}
