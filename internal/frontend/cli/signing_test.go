package cli

import (
	"os"
	"os/exec"
	"testing"

	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/rogpeppe/go-internal/testscript"
)

func TestSigning(t *testing.T) {
	guests.NeedEngine(t)
	for _, program := range []string{"ssh-keygen", "ssh-agent", "unzip", "sha256sum"} {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("PATCHBAY_TEST_ALL") == "" {
			t.Skipf("there is no %s; run scripts/need ssh", program)
		}
	}
	params := hostScripts(t, "signing")
	params.Cmds["release"] = cmdRelease
	testscript.Run(t, params)
}
