package hostcmd

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// Status is patchbay status.
func Status() *cobra.Command {
	cmd := &cobra.Command{Use: "status", Short: "Show the running host, and the state of each plugin", Args: cobra.NoArgs}
	return hostconn.EitherCommand(cmd, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		return hostconn.ShowAnswer(cmd, c, "host.status", nil, func(status json.RawMessage) {
			printFacts(cmd.OutOrStdout(), status)
			printPlugins(cmd.OutOrStdout(), status)
			printTroubles(cmd.OutOrStdout(), status)
		})
	})
}

// printFacts prints every member that has no section, since a host's listeners add
// members that the catalogue does not name.
func printFacts(w io.Writer, answer json.RawMessage) {
	var facts map[string]json.RawMessage
	_ = json.Unmarshal(answer, &facts) // the host has validated it
	for _, key := range []string{"plugins", "policies", "cannotStore", "warnings", "exceptions", "pauses"} {
		delete(facts, key)
	}
	var status client.HostStatusOutput
	_ = json.Unmarshal(answer, &status)
	if c := status.Checkpoints; c.State != "" {
		facts["checkpoints"], _ = json.Marshal(describeCheckpoints(c)) // it is a string
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, key := range slices.Sorted(maps.Keys(facts)) {
		value := string(facts[key])
		_ = json.Unmarshal(facts[key], &value) // only a string changes, by losing its quotes
		fmt.Fprintf(table, "%s\t%s\n", key, text.Line(value))
	}
	_ = table.Flush()
}

func describeCheckpoints(c client.HostStatusOutputCheckpoints) string {
	return fmt.Sprintf("%s, with %s stored of at most %s", c.State, text.Size(c.Bytes), text.Size(c.MostBytes))
}

func printPlugins(w io.Writer, answer json.RawMessage) {
	var status client.HostStatusOutput
	_ = json.Unmarshal(answer, &status) // the host has validated it
	if len(status.Plugins) == 0 {
		fmt.Fprintln(w, "No plugins; add one with patchbay install.")
	}
	var rows []string
	for _, p := range status.Plugins {
		state := cmdio.WithReason(cmdio.WithRequired(p.State, p), text.Line(p.Reason))
		rows = append(rows, fmt.Sprintf("%s\t%s\t%s%s", text.Line(p.ID), p.Version, state, usageOf(p)))
	}
	cmdio.PrintRows(w, "Plugins, in turn order", rows)
	cmdio.PrintSection(w, "Policies", status.Policies, func(p client.Policy) string {
		trust := map[string]string{"unneeded": "needs no trust", "changed": "changed since it was trusted", "absent": "trusted, but not there"}[p.Trust]
		return fmt.Sprintf("%s\trules: %d\t%s\t%s", text.Line(p.Workspace), p.Rules, cmp.Or(trust, p.Trust), strings.Join(p.Commands, ", "))
	})
	cmdio.PrintExceptions(w, "Exceptions", status.Exceptions)
	cmdio.PrintExceptions(w, "Paused", status.Pauses)
}

func printTroubles(w io.Writer, answer json.RawMessage) {
	var status client.HostStatusOutput
	_ = json.Unmarshal(answer, &status) // the host has validated it
	if status.CannotStore != "" {
		fmt.Fprintln(w, "Warning: the host cannot store, but its guards still judge: "+text.Line(status.CannotStore))
	}
	for _, warning := range status.Warnings {
		fmt.Fprintln(w, "Warning: "+text.Line(warning))
	}
}

// usageOf is "" for a plugin that takes too little to matter.
func usageOf(p client.PluginStatus) (usage string) {
	const notableBytes = 32 << 20
	if p.CPUPercent > 0 || p.Throttled {
		usage += fmt.Sprintf("; %d%% of a core", p.CPUPercent)
	}
	if p.Throttled {
		usage += ", throttled"
	}
	if p.MemoryBytes >= notableBytes {
		usage += fmt.Sprintf("; %d MiB", p.MemoryBytes>>20)
	}
	return usage
}
