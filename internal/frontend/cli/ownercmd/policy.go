package ownercmd

import (
	"cmp"
	"fmt"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// PolicyTrust is patchbay policy trust.
func PolicyTrust() *cobra.Command {
	cmd := &cobra.Command{
		Use: "trust [DIR]", Short: "Let this repository's commands and plugins run", Args: cobra.MaximumNArgs(1),
		Long: `Show all that the commands and plugins of this repository's policy ask, and let them run for its sessions,
in any of its worktrees. After a change, the trusted version goes on until you trust the new one.`,
	}
	yes := cmd.Flags().BoolP("yes", "y", false, "trust it without being asked")
	off := cmd.Flags().Bool("off", false, "stop them, and delete what the plugins have stored")
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		if *off {
			return distrust(cmd, c, cmdio.Argument(args, 0))
		}
		workspace, err := cmdio.Workspace(cmdio.Argument(args, 0))
		if err != nil {
			return err
		}
		last, err := hostconn.Trust(cmd, c, workspace, *yes)
		switch {
		case err != nil:
			return err
		case cmdio.WantsJSON(cmd):
			return cmdio.PrintJSON(cmd.OutOrStdout(), last.Policy)
		}
		hostconn.PrintTrusted(cmd.OutOrStdout(), last)
		return nil
	})
}

// distrust takes a folder that is gone, too.
func distrust(cmd *cobra.Command, c *client.Client, dir string) error {
	folder, err := cmdio.LocalPath(cmp.Or(dir, "."))
	if err != nil {
		return err
	}
	return hostconn.ShowAnswer(cmd, c, "policy.distrust", client.PolicyDistrustInput{Folder: folder}, func(out client.PolicyDistrustOutput) {
		outcome := "was not trusted"
		if out.WasTrusted {
			outcome = "is no longer trusted"
		}
		fmt.Fprintf(cmd.OutOrStdout(), "The policy of %s %s. Its rules still count.\n", text.Line(folder), outcome)
	})
}
