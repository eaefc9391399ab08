package cmdio

import (
	"fmt"
	"io"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// How many paths are printed for a checkpoint in a list, and for a part of an undo. JSON has more.
const (
	mostOfACheckpoint = 8
	mostOfAnUndo      = 100
)

// PrintCheckpoint prints one of a list.
func PrintCheckpoint(w io.Writer, c client.Checkpoint) {
	PrintCheckpointHeading(w, c)
	printSeries(w, "changed", c.Changed, c.MoreChanged)
	var lacks []string
	for _, lack := range c.Lacks {
		lacks = append(lacks, fmt.Sprintf("%s (%s)", lack.Path, lack.Note))
	}
	printSeries(w, "not held", lacks, c.MoreLacks)
}

// PrintCheckpointHeading says which call it is of, and how far it can be trusted.
func PrintCheckpointHeading(w io.Writer, c client.Checkpoint) {
	who, state := c.Assistant, ""
	if c.IsUndo {
		who = "you"
	}
	if c.Undone {
		state = "  (undone)"
	}
	fmt.Fprintf(w, "%s  %s  %s  %s%s\n", c.ID, LocalTime(c.At), text.Visible(who), text.Visible(c.Summary), state)
	if c.Caveat != "" {
		fmt.Fprintf(w, "    | %s\n", c.Caveat)
	}
}

func printSeries(w io.Writer, label string, items []string, more int64) {
	if len(items) == 0 {
		return
	}
	shown := items[:min(len(items), mostOfACheckpoint)]
	line := text.Visible(strings.Join(shown, ", "))
	more += int64(len(items) - len(shown))
	if more > 0 {
		line += fmt.Sprintf(" and %d more", more)
	}
	fmt.Fprintf(w, "    | %s: %s\n", label, line)
}

// PrintUndoPlan prints what an undo would do, and what it would not.
func PrintUndoPlan(w io.Writer, plan client.UndoPlan) {
	if len(plan.Checkpoints) > 0 {
		fmt.Fprintf(w, "To take back, in %s:\n", text.Visible(plan.Workspace))
	}
	for _, c := range plan.Checkpoints {
		PrintCheckpointHeading(w, c)
	}
	printNotes(w, "It will", plan.Steps, plan.MoreSteps, func(path, note string) string { return note + "\t" + path })
	PrintLeft(w, plan)
	printNotes(w, "Not held, so any change there stays", plan.Lacks, 0, withCause)
}

// PrintLeft prints what an undo does not take back.
func PrintLeft(w io.Writer, plan client.UndoPlan) {
	title := "Left as it is"
	if plan.Forceable {
		title += ", without --force"
	}
	printNotes(w, title, plan.Left, plan.MoreLeft, withCause)
}

func withCause(path, note string) string { return path + ": " + note }

func printNotes(w io.Writer, title string, notes []client.PathNote, more int64, row func(path, note string) string) {
	var rows []string
	for _, n := range notes[:min(len(notes), mostOfAnUndo)] {
		rows = append(rows, row(text.Visible(n.Path), text.Visible(n.Note)))
	}
	more += int64(len(notes) - len(rows))
	if more > 0 {
		rows = append(rows, fmt.Sprintf("and %d more", more))
	}
	PrintRows(w, title, rows)
}

// PrintFileDiff escapes what a terminal would obey, since a file may hold anything.
func PrintFileDiff(w io.Writer, file client.FileDiff) {
	heading := file.Path
	if len(file.Notes) > 0 {
		heading += ": " + strings.Join(file.Notes, "; ")
	}
	fmt.Fprintf(w, "\n%s\n", text.Visible(heading))
	for line := range strings.Lines(file.Diff) {
		cells := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		for i, cell := range cells {
			cells[i] = text.Visible(cell)
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
}
