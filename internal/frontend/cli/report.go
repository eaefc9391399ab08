package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/author/rehearsal"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/base/worddiff"
	"github.com/patchbay-host/patchbay/jobs"
	"github.com/patchbay-host/patchbay/registry"
)

// indented keeps a stranger's text inside its own column.
func indented(s, margin string) string {
	return strings.ReplaceAll(text.Plain(strings.TrimRight(s, "\n")), "\n", "\n"+margin)
}

// printTrace shows who changed what in a job's turn.
func printTrace(w io.Writer, t jobs.Trace) {
	const margin = "               "
	field := func(label, value string) { fmt.Fprintf(w, "  %-12s %s\n", label, indented(value, margin)) }
	stage := func(hook, before string) {
		for _, run := range t.Hooks {
			if run.Hook != hook {
				continue
			}
			field(hook, fmt.Sprintf("%s: %s in %s", run.Plugin, run.Outcome, milliseconds(run.Ms)))
			if run.Outcome == registry.Rewrote {
				field("", "  "+indented(worddiff.Marked(before, run.Text), "  "))
				before = run.Text
			} else if run.Error != "" {
				field("", "  "+indented(run.Error, "  "))
			}
		}
	}
	fmt.Fprintf(w, "Job %s: %s\n", t.Job.ID, t.Job.Status)
	field("instruction", t.Job.Instruction)
	stage(abi.OnTurnInput, t.Job.Instruction)
	if t.Job.Status == jobs.Completed || t.Job.Status == jobs.HandedOff {
		field(text.CutRunes(text.Line(t.Job.AgentID), 12), t.Answer)
		stage(abi.OnTurnOutput, t.Answer)
		field("result", t.Job.Result)
	}
	if t.Job.Error != "" {
		field("error", t.Job.Error)
	}
}

func milliseconds(ms float64) string {
	if ms < 10 {
		return fmt.Sprintf("%.2f ms", ms)
	}
	return fmt.Sprintf("%.0f ms", ms)
}

func printReport(w io.Writer, report rehearsal.Report) {
	for _, job := range report.Jobs {
		printTrace(w, job.Trace)
	}
	printSection(w, "Other hooks", report.Hooks, func(run registry.HookRun) string {
		if run.Hook == abi.OnTurnInput || run.Hook == abi.OnTurnOutput {
			return ""
		}
		return fmt.Sprintf("%s\t%s\t%s\t%s", run.Plugin, run.Hook, run.Outcome, milliseconds(run.Ms))
	})
	printSection(w, "Virtual board", report.Commands, describeCommand)
	printSection(w, "Log", report.Logs, func(line host.LogLine) string {
		return fmt.Sprintf("%s\t%s\t%s", line.Plugin, line.Level, indented(strings.ReplaceAll(line.Text, "\t", "  "), "\t\t"))
	})
}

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

// printSection prints a table under a title, unless every row is "".
func printSection[T any](w io.Writer, title string, items []T, row func(T) string) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	defer table.Flush()
	for _, item := range items {
		if line := row(item); line != "" {
			if title != "" {
				fmt.Fprintln(w, title)
			}
			fmt.Fprintln(table, "  "+line)
			title = ""
		}
	}
}

// withReason is a state, followed by the reason for it if there is one.
func withReason(state, reason string) string {
	if reason == "" {
		return state
	}
	return state + ": " + reason
}
