package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/install"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

func newPluginEnable() *cobra.Command { return pluginAction("enable", "Start a disabled plugin") }
func newPluginDisable() *cobra.Command {
	return pluginAction("disable", "Stop a plugin, and keep it stopped")
}
func newPluginRollback() *cobra.Command {
	return pluginAction("rollback", "Go back to the version before the last update")
}

func pluginAction(verb, short string) *cobra.Command {
	cmd := &cobra.Command{Use: verb + " PLUGIN", Short: short, Args: cobra.ExactArgs(1), ValidArgsFunction: completeInstalled}
	return ownerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		return showAnswer(cmd, c, "plugins."+verb, map[string]string{"id": args[0]}, func(p install.Plugin) { printState(cmd.OutOrStdout(), p) })
	})
}

func printState(w io.Writer, p install.Plugin) {
	fmt.Fprintln(w, text.Line(strings.TrimSuffix(fmt.Sprintf("%s %s is %s: %s", p.ID, p.Version, p.State, p.Reason), ": ")))
}

func newPluginOrder() *cobra.Command {
	cmd := &cobra.Command{Use: "order [PLUGIN]...", Short: "Move plugins to the front of the turn pipeline, or show the order", ValidArgsFunction: completeInstalled}
	return ownerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		operation, input := "plugins.list", map[string]any{}
		if len(args) > 0 {
			operation, input["ids"] = "plugins.order", args
		}
		return showAnswer(cmd, c, operation, input, func(list install.List) {
			for i, p := range list.Plugins {
				fmt.Fprintf(cmd.OutOrStdout(), "%d. %s\n", i+1, text.Line(p.ID))
			}
		})
	})
}

func newPluginSet() *cobra.Command {
	cmd := &cobra.Command{Use: "set PLUGIN KEY=VALUE...", Short: "Change a plugin's settings; KEY= restores the default", Args: cobra.MinimumNArgs(2), ValidArgsFunction: completeInstalled}
	return ownerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		settings := map[string]string{}
		for _, pair := range args[1:] {
			key, value, ok := strings.Cut(pair, "=")
			if !ok {
				return usagef("write each setting as KEY=VALUE; patchbay plugin show %s lists them", args[0])
			}
			settings[key] = value
		}
		return showAnswer(cmd, c, "plugins.set", map[string]any{"id": args[0], "settings": settings}, func(p install.Plugin) { printState(cmd.OutOrStdout(), p) })
	})
}

func newPluginShow() *cobra.Command {
	cmd := &cobra.Command{Use: "show PLUGIN", Short: "Show a plugin's source, grants and settings", Args: cobra.ExactArgs(1), ValidArgsFunction: completeInstalled}
	return ownerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		list, err := askHost[install.List](cmd.Context(), c, "plugins.list", nil)
		if err != nil {
			return err
		}
		at := slices.IndexFunc(list.Plugins, func(p install.Plugin) bool { return strings.EqualFold(p.ID, args[0]) })
		if at < 0 {
			return registry.NotFound("installed plugin", args[0]).Next("patchbay status lists them")
		}
		if wantsJSON(cmd) {
			return printAnswer(cmd.OutOrStdout(), registry.MustEncode(list.Plugins[at]))
		}
		printInstalledPlugin(cmd.OutOrStdout(), list.Plugins[at])
		return nil
	})
}

func printInstalledPlugin(w io.Writer, p install.Plugin) {
	printState(w, p)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, fact := range [][2]string{{"Source", p.Source}, {"Release", p.Tag}, {"Digest", p.Digest}, {"Installed", p.InstalledAt}, {"Previous", p.PreviousVersion}} {
		if fact[1] != "" {
			fmt.Fprintf(table, "  %s\t%s\n", fact[0], text.Visible(fact[1]))
		}
	}
	_ = table.Flush()
	printSection(w, "Grants", p.Grants, func(g install.Grant) string {
		state := "held"
		if g.Withheld {
			state = "withheld"
		}
		return fmt.Sprintf("%s\t%s\t%s risk\t%s", text.Visible(g.Grant), state, g.Risk, text.Visible(g.Description))
	})
	printSection(w, "Settings", p.Settings, func(s install.Setting) string {
		if !s.Set {
			s.Value, s.Label = s.Default, s.Label+" (default)"
		}
		return fmt.Sprintf("%s=%s\t%s", s.Key, text.Visible(s.Value), text.Line(s.Label+" "+s.Help))
	})
}
