package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/control"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/spf13/cobra"
)

func newDoctor() *cobra.Command {
	cmd := &cobra.Command{Use: "doctor", Short: "Check the set-up, and say what to do about each problem", Args: cobra.NoArgs}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		home, err := homeDir()
		if err != nil {
			return err
		}
		findings := append([]finding{diagnoseHome(home), diagnoseCache(), diagnoseGitHub()}, diagnoseHost(cmd.Context(), home)...)
		for _, f := range features() {
			if f.diagnose != nil {
				findings = append(findings, f.diagnose(cmd.Context(), home)...)
			}
		}
		healthy := !slices.ContainsFunc(findings, func(f finding) bool { return f.Status == "problem" })
		if *asJSON {
			err = printJSON(cmd.OutOrStdout(), map[string]any{"ok": healthy, "findings": findings})
		} else {
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			for _, f := range findings {
				fmt.Fprintf(table, "%s\t%s\t%s\n", f.Status, text.Line(f.Check), text.Line(strings.TrimSuffix(f.Detail+"; "+f.NextAction, "; ")))
			}
			err = table.Flush()
		}
		if err == nil && !healthy {
			return exitError{code: exitFailure}
		}
		return err
	}
	return cmd
}

func diagnoseHome(home string) finding {
	if err := control.CheckPath(control.ClientSocket(home)); err != nil {
		return finding{"home", "problem", err.Error(), ""}
	}
	switch info, err := os.Stat(home); {
	case errors.Is(err, fs.ErrNotExist):
		return finding{"home", "note", home + " does not exist yet", "patchbay serve makes it"}
	case err != nil:
		return finding{"home", "problem", err.Error(), "set PATCHBAY_HOME to a folder of yours"}
	case !info.IsDir():
		return finding{"home", "problem", home + " is not a folder", "set PATCHBAY_HOME to a folder of yours"}
	case info.Mode().Perm()&0o077 != 0:
		return finding{"home", "note", home + " is open to other users", "patchbay serve closes it, as does chmod 700"}
	}
	return finding{"home", "ok", home, ""}
}

func diagnoseCache() finding {
	dir := station.DefaultCacheDir()
	if dir == "" {
		return finding{"cache", "note", "there is no cache folder, so plugins compile at every start", "set PATCHBAY_CACHE"}
	}
	if info, err := os.Stat(dir); err == nil && info.Mode().Perm()&0o022 != 0 {
		return finding{"cache", "problem", dir + " holds native code, and other users can write to it", "chmod 700 it"}
	}
	return finding{"cache", "ok", dir, ""}
}

func diagnoseGitHub() finding {
	path, err := exec.LookPath("gh")
	if err != nil {
		return finding{"gh", "note", "gh is not installed, so only public releases can be installed", "install it, and run gh auth login"}
	}
	return finding{"gh", "ok", path, ""}
}

// doctorPatience is how long a host may take to say how it is.
const doctorPatience = 10 * time.Second

func diagnoseHost(ctx context.Context, home string) []finding {
	ctx, cancel := context.WithTimeout(ctx, doctorPatience)
	defer cancel()
	c, err := dial(ctx, control.ClientSocket(home))
	if errors.Is(err, errNoHost) {
		return []finding{{"host", "note", "not running", "start it with patchbay serve"}}
	} else if err != nil {
		return []finding{{"host", "problem", err.Error(), ""}}
	}
	defer c.Close()
	status, err := askHost[hostStatus](ctx, c, "host.status", nil)
	if err != nil {
		return []finding{{"host", "problem", "it does not answer: " + err.Error(), "restart it"}}
	}
	findings := []finding{{"host", "ok", fmt.Sprintf("running as process %d", status.PID), ""}}
	if status.Approvals > 0 {
		findings = append(findings, finding{"approvals", "note", fmt.Sprintf("%d waiting", status.Approvals), "see patchbay approvals"})
	}
	for _, p := range status.Plugins {
		f := finding{"plugin " + p.ID, "note", strings.TrimSuffix(p.State+": "+p.Reason, ": "), ""}
		switch p.State {
		case "active":
			f.Status = "ok"
		case "failed", "suspended":
			f.Status, f.NextAction = "problem", "see patchbay logs "+p.ID
		}
		findings = append(findings, f)
	}
	return findings
}
