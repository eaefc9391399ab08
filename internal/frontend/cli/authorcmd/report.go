package authorcmd

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/author/rehearsal"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/services/notify"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
)

func printReport(w io.Writer, report rehearsal.Report) {
	for _, verdict := range report.Verdicts {
		fmt.Fprintln(w, cmdio.Indented(describeVerdict(verdict), "  "))
	}
	var traced []registry.HookRun
	for _, job := range report.Jobs {
		cmdio.PrintTrace(w, job.Trace)
		traced = append(traced, job.Trace.Hooks...)
	}
	cmdio.PrintSection(w, "Other hooks", report.Hooks, func(run registry.HookRun) string {
		if run.Hook == abi.OnTurnInput || run.Hook == abi.OnTurnOutput || slices.Contains(traced, run) {
			return ""
		}
		row := fmt.Sprintf("%s\t%s\t%s\t%s", run.Plugin, run.Hook, run.Outcome, cmdio.Milliseconds(run.Ms))
		if run.Decision != "" {
			row += "\t" + cmdio.WithReason(run.Decision, text.Line(run.Reason))
		}
		return row
	})
	cmdio.PrintSection(w, "Virtual board", report.Commands, describeCommand)
	cmdio.PrintSection(w, "Notifications", report.Notifications, describeNotice)
	cmdio.PrintSection(w, "Log", report.Logs, func(line host.LogLine) string {
		return fmt.Sprintf("%s\t%s\t%s", line.Plugin, line.Level, cmdio.Indented(strings.ReplaceAll(line.Text, "\t", "  "), "\t\t"))
	})
}

// describeVerdict has a line for the decision, and one for each further thing to know.
func describeVerdict(v client.Verdict) string {
	lines := []string{"No verdict, so the assistant's own rules decide."}
	if v.Decision != pipeline.None {
		lines[0] = cmdio.WithReason(fmt.Sprintf("Verdict: %s, by %s", v.Decision, v.Plugin), v.Reason)
	}
	if v.Rule != "" {
		lines = append(lines, fmt.Sprintf("under the rule %s/%s", v.Plugin, v.Rule))
	}
	if v.Input != nil {
		lines = append(lines, "changed to "+cmp.Or(v.Command, string(v.Input)))
	}
	if v.Text != nil {
		lines = append(lines, "with the result: "+*v.Text)
	}
	if v.Context != "" {
		lines = append(lines, "with the context: "+v.Context)
	}
	for _, run := range v.Skipped {
		lines = append(lines, fmt.Sprintf("%s: %s: %s", run.Plugin, run.Outcome, run.Error))
	}
	return strings.Join(lines, "\n")
}

func describeNotice(n notify.Notice) string { return cmdio.WithReason(n.Plugin+": "+n.Title, n.Text) }

func describeCommand(c rehearsal.Command) string {
	words := []string{c.Name}
	for _, key := range slices.Sorted(maps.Keys(c.Fields)) {
		words = append(words, fmt.Sprintf("%s=%q", key, c.Fields[key]))
	}
	if c.AudioBytes > 0 {
		words = append(words, fmt.Sprintf("with %d bytes of audio", c.AudioBytes))
	}
	return strings.Join(words, " ")
}
