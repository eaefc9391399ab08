package cli

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/rogpeppe/go-internal/testscript"
)

// In these transcripts the user's home is $WORK/user, and PATH has only
// patchbay and $WORK/tools, so that no real assistant or service manager is found.
// $PATCHBAY is the program, and $QUICK a real patchbay-hook. They have the command:
//
//	event FILE NAME [JSON]    write what an assistant gives its hook, with more members
func TestGuards(t *testing.T) {
	guests.NeedEngine(t)
	quick := filepath.Join(t.TempDir(), "patchbay-hook")
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", quick, "../../../cmd/patchbay-hook").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	program, err := exec.LookPath("patchbay")
	if err != nil {
		t.Fatal(err)
	}
	params := hostScripts(t, "guards")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("HOME", filepath.Join(env.WorkDir, "user"))
		env.Setenv("FULL_PATH", env.Getenv("PATH"))
		env.Setenv("PATH", filepath.Dir(program)+string(os.PathListSeparator)+filepath.Join(env.WorkDir, "tools"))
		env.Setenv("PATCHBAY", program)
		env.Setenv("QUICK", quick)
		offlineGo(env)
		return setup(env)
	}
	params.Cmds["event"], params.Cmds["exits"] = cmdEvent, cmdExits
	testscript.Run(t, params)
}

func cmdEvent(ts *testscript.TestScript, _ bool, args []string) {
	event := map[string]any{"hook_event_name": args[1], "session_id": "s-1", "cwd": ts.MkAbs("project")}
	if len(args) > 2 {
		ts.Check(json.NewDecoder(strings.NewReader(args[2])).Decode(&event))
	}
	document, err := json.Marshal(event)
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), document, 0o644))
}
