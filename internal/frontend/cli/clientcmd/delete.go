package clientcmd

import (
	"fmt"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// Delete is patchbay delete, and plugin delete.
func Delete() *cobra.Command {
	cmd := &cobra.Command{Use: "delete PLUGIN", Short: "Move an installed plugin to the trash, and revoke all that it has", Args: cobra.ExactArgs(1), ValidArgsFunction: hostconn.CompletePlugins}
	hostconn.SocketFlag(cmd)
	cmdio.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, _, err := hostconn.DialEither(cmd) // only the owner can delete a required plugin
		if err != nil {
			return err
		}
		defer c.Close()
		return hostconn.ShowAnswer(cmd, c, "plugins.delete", client.PluginsDeleteInput{ID: args[0]}, func(gone client.PluginsDeleteOutput) {
			fmt.Fprintf(cmd.OutOrStdout(), "Deleted %s.\n", gone.PluginID)
			if gone.Trash != "" {
				fmt.Fprintf(cmd.OutOrStdout(), "Its files are in %s\nAnything that it had stored is in the trash too.\n", text.Line(gone.Trash))
			}
		})
	}
	return cmd
}
