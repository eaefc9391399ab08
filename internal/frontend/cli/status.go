package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/services/journal"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

type hostStatus struct {
	PID, Approvals int
	Plugins        []station.PluginStatus
}

func newStatus() *cobra.Command {
	cmd := &cobra.Command{Use: "status", Short: "Show the running host, and the state of each plugin", Args: cobra.NoArgs}
	return clientCommand(cmd, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		return showAnswer(cmd, c, "host.status", nil, func(facts map[string]json.RawMessage) { printStatus(cmd.OutOrStdout(), facts) })
	})
}

// printStatus prints whatever facts the host's features have added.
func printStatus(w io.Writer, facts map[string]json.RawMessage) {
	var plugins []station.PluginStatus
	_ = json.Unmarshal(facts["plugins"], &plugins) // the host has validated it
	delete(facts, "plugins")
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, key := range slices.Sorted(maps.Keys(facts)) {
		value := string(facts[key])
		_ = json.Unmarshal(facts[key], &value) // only a string changes, by losing its quotes
		fmt.Fprintf(table, "%s\t%s\n", key, text.Line(value))
	}
	_ = table.Flush()
	if len(plugins) == 0 {
		fmt.Fprintln(w, "No plugins; add one with patchbay install.")
	}
	printSection(w, "Plugins, in turn order", plugins, func(p station.PluginStatus) string {
		return strings.TrimSuffix(fmt.Sprintf("%s\t%s\t%s: %s", text.Line(p.ID), p.Version, p.State, text.Line(p.Reason)), ": ")
	})
}

func newLogs() *cobra.Command {
	cmd := &cobra.Command{Use: "logs [PLUGIN]", Short: "Print the recent log of the host and its plugins", Args: cobra.MaximumNArgs(1), ValidArgsFunction: completeInstalled}
	follow := cmd.Flags().BoolP("follow", "f", false, "keep printing lines as they come")
	limit := cmd.Flags().UintP("lines", "n", 200, "how many recent lines to print")
	return clientCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		out, input := cmd.OutOrStdout(), map[string]any{"limit": *limit, "plugin": strings.Join(args, "")}
		switch {
		case *follow && wantsJSON(cmd):
			return followHost(cmd.Context(), c, "logs.follow", input, func(line json.RawMessage) error { return printJSONLine(out, line) })
		case *follow:
			return followHost(cmd.Context(), c, "logs.follow", input, func(line journal.Line) error { return printLogLine(out, line) })
		}
		return showAnswer(cmd, c, "logs.list", input, func(log struct{ Lines []journal.Line }) {
			for _, line := range log.Lines {
				_ = printLogLine(out, line)
			}
		})
	})
}

func printLogLine(w io.Writer, line journal.Line) error {
	_, err := fmt.Fprintf(w, "%s %-5s %s: %s\n", line.Time, line.Level, text.Line(line.Plugin), indented(line.Text, "    | "))
	return err
}

var completeInstalled = completeFirst(dialClient, func(cmd *cobra.Command, c *client.Client) (ids []string) {
	status, _ := askHost[hostStatus](cmd.Context(), c, "host.status", nil)
	for _, p := range status.Plugins {
		ids = append(ids, text.Line(p.ID))
	}
	return ids
})
