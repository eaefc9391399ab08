package cmdio

import (
	"fmt"
	"io"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/base/worddiff"
	"github.com/patchbay-host/patchbay/jobs"
	"github.com/patchbay-host/patchbay/registry"
)

// PrintJobState prints a job's id and status.
func PrintJobState(w io.Writer, id, status string) { fmt.Fprintf(w, "Job %s: %s\n", id, status) }

// PrintJobField prints one labelled text under a job's state.
func PrintJobField(w io.Writer, label, value string) {
	const margin = "               " // as wide as what comes before the value
	fmt.Fprintf(w, "  %-12s %s\n", label, Indented(value, margin))
}

// PrintTrace shows who changed what in a job's turn.
func PrintTrace(w io.Writer, t jobs.Trace) {
	PrintJobState(w, t.Job.ID, string(t.Job.Status))
	PrintJobField(w, "instruction", t.Job.Instruction)
	printHookRuns(w, t.Hooks, abi.OnTurnInput, t.Job.Instruction)
	if t.Job.Status == jobs.Completed || t.Job.Status == jobs.HandedOff {
		PrintJobField(w, text.CutRunes(text.Line(t.Job.AgentID), 12), t.Answer)
		printHookRuns(w, t.Hooks, abi.OnTurnOutput, t.Answer)
		PrintJobField(w, "result", t.Job.Result)
	}
	if t.Job.Error != "" {
		PrintJobField(w, "error", t.Job.Error)
	}
}

// printHookRuns shows the runs of one hook, the first of which got the text before.
func printHookRuns(w io.Writer, runs []registry.HookRun, hook, before string) {
	for _, run := range runs {
		if run.Hook != hook {
			continue
		}
		PrintJobField(w, hook, fmt.Sprintf("%s: %s in %s", run.Plugin, run.Outcome, Milliseconds(run.Ms)))
		if run.Outcome == registry.Rewrote {
			PrintJobField(w, "", "  "+Indented(worddiff.Marked(before, run.Text), "  "))
			before = run.Text
		} else if run.Error != "" {
			PrintJobField(w, "", "  "+Indented(run.Error, "  "))
		}
	}
}

// Milliseconds formats a hook's time, with decimals only where they matter.
func Milliseconds(ms float64) string {
	if ms < 10 {
		return fmt.Sprintf("%.2f ms", ms)
	}
	return fmt.Sprintf("%.0f ms", ms)
}
