package ownercmd

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// PluginEnable is patchbay plugin enable.
func PluginEnable() *cobra.Command {
	cmd := &cobra.Command{Use: "enable PLUGIN", Short: "Start a disabled plugin", Args: cobra.ExactArgs(1), ValidArgsFunction: hostconn.CompletePlugins}
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		return changePlugin(cmd, c, "plugins.enable", client.PluginsEnableInput{ID: args[0]})
	})
}

// PluginDisable is patchbay plugin disable.
func PluginDisable() *cobra.Command {
	cmd := &cobra.Command{Use: "disable PLUGIN", Short: "Stop a plugin, and keep it stopped", Args: cobra.ExactArgs(1), ValidArgsFunction: hostconn.CompletePlugins}
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		return changePlugin(cmd, c, "plugins.disable", client.PluginsDisableInput{ID: args[0]})
	})
}

// PluginRequire is patchbay plugin require.
func PluginRequire() *cobra.Command {
	cmd := &cobra.Command{Use: "require PLUGIN", Short: "Have what a plugin guards denied whenever it fails", Args: cobra.ExactArgs(1), ValidArgsFunction: hostconn.CompletePlugins}
	off := cmd.Flags().Bool("off", false, "have it skipped when it fails, as other plugins are")
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		input := client.PluginsRequireInput{ID: args[0], Required: !*off}
		return hostconn.ShowAnswer(cmd, c, "plugins.require", input, func(p client.InstalledPlugin) {
			printPluginState(cmd.OutOrStdout(), p)
			if !p.Required {
				fmt.Fprintln(cmd.OutOrStdout(), "It is not required: whenever it fails, it is skipped.")
			}
		})
	})
}

// PluginRollback is patchbay plugin rollback.
func PluginRollback() *cobra.Command {
	cmd := &cobra.Command{Use: "rollback PLUGIN", Short: "Go back to the version before the last update", Args: cobra.ExactArgs(1), ValidArgsFunction: hostconn.CompletePlugins}
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		return changePlugin(cmd, c, "plugins.rollback", client.PluginsRollbackInput{ID: args[0]})
	})
}

// PluginAccept is patchbay plugin accept.
func PluginAccept() *cobra.Command {
	cmd := &cobra.Command{
		Use: "accept PLUGIN FINGERPRINT|unsigned", Short: "Let a plugin's next version have another signer, or none", Args: cobra.ExactArgs(2),
		Long: `Let a plugin's next version have another signer, or none. Ask its author first: a stranger's copy looks the same.
This lasts until that version is installed, or the host stops. Naming the present signer takes it back.`,
		ValidArgsFunction: hostconn.CompletePlugins,
	}
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		input := client.PluginsAcceptSignerInput{ID: args[0], Signer: args[1]}
		return hostconn.ShowAnswer(cmd, c, "plugins.acceptSigner", input, func(struct{}) {
			fmt.Fprintf(cmd.OutOrStdout(), "Accepted for the next version of %s: %s. Now install it, or roll back to it.\n", text.Line(input.ID), text.Line(input.Signer))
		})
	})
}

// PluginGrant is patchbay plugin grant.
func PluginGrant() *cobra.Command {
	cmd := &cobra.Command{Use: "grant PLUGIN GRANT...", Short: "Give a plugin what was withheld from it", Args: cobra.MinimumNArgs(2), ValidArgsFunction: hostconn.CompletePlugins}
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		return changePlugin(cmd, c, "plugins.grant", client.PluginsGrantInput{ID: args[0], Grants: args[1:]})
	})
}

// PluginStorage is patchbay plugin storage.
func PluginStorage() *cobra.Command {
	cmd := &cobra.Command{Use: "storage PLUGIN", Short: "Show the values that a plugin has stored", Args: cobra.ExactArgs(1), ValidArgsFunction: hostconn.CompletePlugins}
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		return hostconn.ShowAnswer(cmd, c, "plugins.storage", client.PluginsStorageInput{ID: args[0]}, func(stored struct{ Values map[string]json.RawMessage }) {
			if len(stored.Values) == 0 {
				fmt.Fprintln(cmd.OutOrStdout(), "It has stored nothing.")
			}
			cmdio.PrintSection(cmd.OutOrStdout(), "Stored values", slices.Sorted(maps.Keys(stored.Values)), func(key string) string {
				return text.Visible(key) + "\t" + text.Visible(string(stored.Values[key]))
			})
		})
	})
}

// changePlugin invokes an operation that answers with the plugin as it now is.
func changePlugin(cmd *cobra.Command, c *client.Client, operation string, input any) error {
	return hostconn.ShowAnswer(cmd, c, operation, input, func(p client.InstalledPlugin) { printPluginState(cmd.OutOrStdout(), p) })
}

// PluginOrder is patchbay plugin order.
func PluginOrder() *cobra.Command {
	cmd := &cobra.Command{Use: "order [PLUGIN]...", Short: "Move plugins to the front of the turn pipeline, or show the order", ValidArgsFunction: hostconn.CompletePlugins}
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		out := cmd.OutOrStdout()
		if len(args) == 0 {
			return hostconn.ShowAnswer(cmd, c, "plugins.list", nil, func(list client.PluginsListOutput) { printOrder(out, list.Plugins) })
		}
		input := client.PluginsOrderInput{IDs: args}
		return hostconn.ShowAnswer(cmd, c, "plugins.order", input, func(list client.PluginsOrderOutput) { printOrder(out, list.Plugins) })
	})
}

func printOrder(w io.Writer, plugins []client.InstalledPlugin) {
	for i, p := range plugins {
		fmt.Fprintf(w, "%d. %s\n", i+1, text.Line(p.ID))
	}
}
