package hostcmd

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// finding is one line of doctor's report.
type finding struct {
	Check string `json:"check"`
	// Status is "ok", "note" (off, or worth knowing) or "problem".
	Status     string `json:"status"`
	Detail     string `json:"detail"`
	NextAction string `json:"nextAction,omitempty"`
}

// Doctor is patchbay doctor.
func Doctor() *cobra.Command {
	cmd := &cobra.Command{Use: "doctor", Short: "Check the set-up, and say what to do about each problem", Args: cobra.NoArgs}
	asJSON := cmdio.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		home, err := client.Home()
		if err != nil {
			return err
		}
		findings := diagnose(cmd.Context(), home)
		healthy := !slices.ContainsFunc(findings, func(f finding) bool { return f.Status == "problem" })
		if *asJSON {
			err = cmdio.PrintJSON(cmd.OutOrStdout(), map[string]any{"ok": healthy, "findings": findings})
		} else {
			err = printFindings(cmd.OutOrStdout(), findings)
		}
		if err == nil && !healthy {
			return cmdio.ExitError{Code: cmdio.ExitFailure}
		}
		return err
	}
	return cmd
}

// diagnose runs every check, in the order of the report. None needs a running host.
func diagnose(ctx context.Context, home string) []finding {
	var findings []finding
	findings = append(findings, diagnoseHome(home))
	findings = append(findings, diagnoseDatabase(ctx, home))
	findings = append(findings, diagnoseCache())
	findings = append(findings, diagnoseGitHub())
	findings = append(findings, diagnoseHost(ctx, home)...)
	findings = append(findings, diagnoseGuards(ctx)...)
	findings = append(findings, diagnoseRules(home)...)
	findings = append(findings, diagnoseScriptEngine())
	findings = append(findings, diagnoseConfig(ctx, home)...)
	findings = append(findings, diagnoseUSB()...)
	return withoutEchoes(findings)
}

// withoutEchoes leaves out a host's warning about a problem that a check has found too.
func withoutEchoes(findings []finding) []finding {
	return slices.DeleteFunc(slices.Clone(findings), func(warning finding) bool {
		isEchoed := func(f finding) bool { return f.Status == "problem" && strings.HasSuffix(warning.Detail, f.Detail) }
		return warning.Check == "host" && warning.Status == "note" && slices.ContainsFunc(findings, isEchoed)
	})
}

func printFindings(w io.Writer, findings []finding) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, f := range findings {
		detail := f.Detail
		if f.NextAction != "" {
			detail += "; " + f.NextAction
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", f.Status, text.Line(f.Check), text.Line(detail))
	}
	return table.Flush()
}
