package cli

import (
	"fmt"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

func newDelete() *cobra.Command {
	cmd := &cobra.Command{Use: "delete PLUGIN", Short: "Move an installed plugin to the trash, and revoke all that it has", Args: cobra.ExactArgs(1), ValidArgsFunction: completeInstalled}
	return clientCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		return showAnswer(cmd, c, "plugins.delete", client.PluginsDeleteInput{ID: args[0]}, func(gone client.PluginsDeleteOutput) {
			fmt.Fprintf(cmd.OutOrStdout(), "Deleted %s.\n", gone.PluginID)
			if gone.Trash != "" {
				fmt.Fprintf(cmd.OutOrStdout(), "Its files are in %s\nAnything that it had stored is in the trash too.\n", text.Line(gone.Trash))
			}
		})
	})
}
