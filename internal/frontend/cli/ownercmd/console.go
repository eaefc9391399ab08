package ownercmd

import (
	"fmt"

	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// Console is patchbay console.
func Console() *cobra.Command {
	cmd := &cobra.Command{
		Use: "console", Short: "Open the console in a browser", Args: cobra.NoArgs,
		Long: "Open the console in a browser, with a link that works once.\nFrom another computer, forward the console's port with ssh -L and use --print.",
	}
	printOnly := cmd.Flags().Bool("print", false, "print the link, and open nothing")
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		return hostconn.ShowAnswer(cmd, c, "console.link", nil, func(link client.ConsoleLinkOutput) {
			fmt.Fprintln(cmd.OutOrStdout(), link.URL)
			if !*printOnly {
				cmdio.Browse(cmd, link.URL)
			}
		})
	})
}
