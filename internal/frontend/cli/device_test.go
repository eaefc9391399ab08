package cli

import (
	"encoding/json"
	"errors"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/rogpeppe/go-internal/testscript"
)

// TestDevices adds "agent EXIT ARG...", which runs patchbay agent ARG... and
// wants that exit code, exactly one JSON value on stdout, and nothing on stderr.
func TestDevices(t *testing.T) {
	guests.NeedEngine(t)
	params := hostScripts(t, "devices")
	params.Cmds["agent"] = func(ts *testscript.TestScript, _ bool, args []string) {
		code := 0
		if exit, failed := errors.AsType[*exec.ExitError](ts.Exec("patchbay", append([]string{"agent"}, args[1:]...)...)); failed {
			code = exit.ExitCode()
		}
		stdout, stderr := ts.ReadFile("stdout"), ts.ReadFile("stderr")
		if strconv.Itoa(code) != args[0] || !json.Valid([]byte(stdout)) || stderr != "" || !strings.Contains(stdout, `"nextAction":"`) {
			ts.Fatalf("exit code %d, with\n%s%s", code, stdout, stderr)
		}
	}
	testscript.Run(t, params)
}
