package ownercmd

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// Activity is patchbay activity.
func Activity() *cobra.Command {
	cmd := &cobra.Command{Use: "activity", Short: "Show your assistants' sessions, and the verdict on each call", Args: cobra.NoArgs}
	cmd.AddCommand(activityExport())
	follow := cmd.Flags().BoolP("follow", "f", false, "keep printing calls as they come")
	summary := cmd.Flags().Bool("summary", false, "count the last week's calls, the stops by rule, and those that you overruled")
	calls := cmd.Flags().UintP("calls", "n", 50, "how many recent calls to print")
	var input client.ActivityListInput
	cmd.Flags().StringVar(&input.SessionID, "session", "", "only the session with this `id`")
	cmd.Flags().StringVar(&input.Query, "search", "", "only calls that have all of these `words`")
	cmd.Flags().StringVar(&input.Decision, "verdict", "", "only calls with this `verdict`: none, allow, ask, deny or continue")
	cmd.Flags().StringVar(&input.Plugin, "plugin", "", "only calls that the plugin with this `id` decided, changed or failed in")
	cmd.Flags().StringVar(&input.Project, "project", "", "only calls in this `project`: its id, or the folder that a session began in")
	cmd.Flags().StringVar(&input.Assistant, "assistant", "", "only the calls of the assistant with this `name`")
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, _ []string) (err error) {
		if *summary {
			return showSummary(cmd, c)
		}
		input.Limit = new(int64(*calls))
		input.Project, err = projectOf(input.Project)
		if err != nil {
			return err
		}
		if *follow {
			return followActivity(cmd, c, input)
		}
		return hostconn.ShowAnswer(cmd, c, "activity.list", input, func(recent client.ActivityListOutput) {
			printActivity(cmd.OutOrStdout(), recent, input)
		})
	})
}

// projectOf makes a folder absolute, and leaves a project's id as it is.
func projectOf(typed string) (string, error) {
	if typed == "." || typed == ".." || strings.Contains(typed, "/") {
		return filepath.Abs(typed)
	}
	return typed, nil
}

// followActivity goes on from the last call listed, so that none is lost or printed twice.
func followActivity(cmd *cobra.Command, c *client.Client, input client.ActivityListInput) error {
	recent, err := c.ActivityList(cmd.Context(), input)
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	show := func(call client.ActivityCall) error {
		if cmdio.WantsJSON(cmd) {
			return cmdio.PrintJSONLine(out, registry.MustEncode(call))
		}
		return printCall(out, call)
	}
	if !cmdio.WantsJSON(cmd) {
		printSessions(out, recent, input.SessionID)
		fmt.Fprintln(out, "Calls")
	}
	var last int64
	for _, call := range recent.Calls {
		if err := show(call); err != nil {
			return err
		}
		last = call.Seq
	}
	return c.ActivityFollow(cmd.Context(), client.ActivityFollowInput{
		After: &last, SessionID: input.SessionID, Query: input.Query, Decision: input.Decision,
		Plugin: input.Plugin, Project: input.Project, Assistant: input.Assistant,
	}, show)
}

func printActivity(w io.Writer, recent client.ActivityListOutput, input client.ActivityListInput) {
	printSessions(w, recent, input.SessionID)
	switch {
	case len(recent.Calls) > 0:
		fmt.Fprintln(w, "Calls")
	case input.Query+input.Decision+input.Plugin+input.Project+input.Assistant != "":
		fmt.Fprintln(w, "No call that is kept matches.")
	case input.SessionID != "":
		fmt.Fprintln(w, "No calls of a session with that id are kept.")
	default:
		fmt.Fprintln(w, "No calls yet; patchbay hooks status shows whether your assistants are connected.")
	}
	for _, call := range recent.Calls {
		_ = printCall(w, call)
	}
}

// printSessions leaves out those that have been silent since before the first call listed.
func printSessions(w io.Writer, recent client.ActivityListOutput, sessionID string) {
	since := ""
	if len(recent.Calls) > 0 {
		since = recent.Calls[0].At
	}
	hasCalls := map[string]bool{}
	for _, call := range recent.Calls {
		hasCalls[call.SessionID] = true
	}
	cmdio.PrintSection(w, "Sessions, last heard of first", recent.Sessions, func(s client.ActivitySession) string {
		wanted := s.Session.ID == sessionID || sessionID == "" && (hasCalls[s.Session.ID] || s.UpdatedAt >= since)
		if !wanted {
			return ""
		}
		return strings.Join([]string{
			cmdio.LocalTime(s.UpdatedAt), text.Visible(s.Session.Assistant), text.Visible(s.Session.ID), s.State, text.Visible(s.Session.Root),
		}, "\t")
	})
}

// printCall has columns of fixed width, since later calls are not known yet.
// Each further line begins with a bar, so that none can pose as a call.
func printCall(w io.Writer, call client.ActivityCall) error {
	verdict := call.Decision
	if verdict == pipeline.None {
		verdict = "-"
	}
	lines := []string{fmt.Sprintf("  %s  %-6s %-8s  %-5s %8s  %s",
		cmdio.LocalTime(call.At), call.Assistant, endOfID(call.SessionID), verdict, cmdio.Milliseconds(call.Ms), describeSubject(call))}
	for _, note := range callNotes(call) {
		lines = append(lines, "    | "+note)
	}
	for i, line := range lines {
		lines[i] = text.Visible(line)
	}
	_, err := fmt.Fprintln(w, strings.Join(lines, "\n"))
	return err
}

// endOfID tells sessions apart better than its start, which may be the time.
func endOfID(id string) string {
	const shown = 8
	characters := []rune(id)
	return string(characters[max(len(characters)-shown, 0):])
}

func describeSubject(call client.ActivityCall) string {
	tool := cmdio.WithReason(call.Tool, call.Summary)
	switch call.Subject {
	case "prompt":
		return "a prompt"
	case "result":
		return "the result of " + tool
	case "question":
		return "its own question about " + tool
	case "event":
		return "the event " + call.Summary
	}
	return tool
}

func callNotes(call client.ActivityCall) (notes []string) {
	switch {
	case call.Decision != pipeline.None && call.Plugin != "":
		notes = append(notes, cmdio.WithReason("by "+cmdio.RuleName(call.Plugin, call.Rule), call.Reason))
	case call.Reason != "":
		notes = append(notes, call.Reason)
	}
	if call.Unknown && call.Subject == "event" {
		notes = append(notes, "patchbay does not know this event, so guards may not see all that this program does")
	} else if call.Unknown {
		notes = append(notes, "patchbay does not know this tool, and has guessed what it does")
	}
	if call.Changed {
		change := "changed"
		if call.Subject == "prompt" || call.Summary == abi.OnSessionStart {
			change = "given context"
		}
		if call.Decision == pipeline.None { // otherwise Plugin is the one that decided
			change += " by " + call.Plugin
		}
		notes = append(notes, change)
	}
	if call.Board != "" {
		notes = append(notes, call.Answer+" at board "+call.Board)
	} else if call.Answer != "" {
		notes = append(notes, call.Answer+" in the approval queue")
	}
	for _, run := range call.Skipped {
		notes = append(notes, cmdio.DescribeMishap(run))
	}
	return append(notes, exceptionNotes(call)...)
}

func exceptionNotes(call client.ActivityCall) (notes []string) {
	for i, o := range call.Objections {
		if i > 0 { // the first is the verdict
			notes = append(notes, "also "+cmdio.DescribeObjection(o))
		}
	}
	for _, o := range call.Excepted {
		notes = append(notes, "exception "+o.Exception+" removed: "+cmdio.DescribeObjection(o))
	}
	if len(call.Paused) > 0 {
		notes = append(notes, "paused: "+strings.Join(call.Paused, ", "))
	}
	if call.Call != "" {
		notes = append(notes, "to overrule: patchbay allow "+call.Call+" [--always]")
	}
	return notes
}
