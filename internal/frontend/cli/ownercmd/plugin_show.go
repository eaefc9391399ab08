package ownercmd

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// PluginShow is patchbay plugin show.
func PluginShow() *cobra.Command {
	cmd := &cobra.Command{Use: "show PLUGIN", Short: "Show a plugin's source, grants and settings", Args: cobra.ExactArgs(1), ValidArgsFunction: hostconn.CompletePlugins}
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		list, err := c.PluginsList(cmd.Context())
		if err != nil {
			return err
		}
		at := slices.IndexFunc(list.Plugins, func(p client.InstalledPlugin) bool { return strings.EqualFold(p.ID, args[0]) })
		if at < 0 {
			return registry.NotFound("installed plugin", args[0]).Next("patchbay status lists them")
		}
		if cmdio.WantsJSON(cmd) {
			return cmdio.PrintAnswer(cmd.OutOrStdout(), registry.MustEncode(list.Plugins[at]))
		}
		printInstalledPlugin(cmd.OutOrStdout(), list.Plugins[at])
		return nil
	})
}

func printInstalledPlugin(w io.Writer, p client.InstalledPlugin) {
	printPluginState(w, p)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fact := func(label, value string) {
		if value != "" {
			fmt.Fprintf(table, "  %s\t%s\n", label, text.Visible(value))
		}
	}
	fact("Source", p.Source)
	fact("Release", p.Tag)
	fact("Digest", p.Digest)
	fact("Installed", p.InstalledAt)
	fact("Previous", p.PreviousVersion)
	_ = table.Flush()
	cmdio.PrintSection(w, "Grants", p.Grants, func(g client.Grant) string {
		state := "held"
		if g.Withheld {
			state = "withheld"
		}
		return fmt.Sprintf("%s\t%s\t%s risk\t%s", text.Visible(g.Grant), state, g.Risk, text.Visible(g.Description))
	})
	cmdio.PrintSection(w, "Settings", p.Settings, func(s client.PluginSetting) string {
		if !s.Set {
			s.Value = s.Default
			s.Label += " (default)"
		}
		return fmt.Sprintf("%s=%s\t%s", s.Key, text.Visible(s.Value), text.Line(s.Label+" "+s.Help))
	})
}

func printPluginState(w io.Writer, p client.InstalledPlugin) {
	fmt.Fprintln(w, text.Line(p.ID+" "+p.Version+" is "+cmdio.WithReason(p.State, p.Reason)))
	switch {
	case p.Required && p.Enabled:
		fmt.Fprintln(w, "It is required: "+cmdio.RequiredMeans)
	case p.Required:
		fmt.Fprintln(w, "It is required, but now guards nothing: what it would have checked goes ahead until you enable it.")
	}
}
