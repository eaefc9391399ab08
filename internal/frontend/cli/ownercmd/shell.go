package ownercmd

import (
	"fmt"
	"io"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// ShellLevel is patchbay shell level.
func ShellLevel() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "level [[CALLER] LEVEL]",
		Short: "Show the policies, or set one to protected, commandApproval or fullAccess",
		Long: `CALLER is a plugin's id, or cli (the default) for every client of control.sock.

  protected        nothing runs; everyone starts here
  commandApproval  allowed commands run, and you are asked about any other
  fullAccess       anything runs, without asking`,
		Args: cobra.MaximumNArgs(2),
	}
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		if len(args) > 0 {
			return configureShell(cmd, c, "level", args)
		}
		return hostconn.ShowAnswer(cmd, c, "shell.policies", nil, func(list client.ShellPoliciesOutput) {
			for _, policy := range list.Policies {
				printShellPolicy(cmd.OutOrStdout(), policy)
			}
		})
	})
}

// ShellAllow is patchbay shell allow.
func ShellAllow() *cobra.Command {
	cmd := &cobra.Command{Use: "allow [CALLER] COMMAND", Short: "Let exactly this command run without asking, at the level commandApproval", Args: cobra.RangeArgs(1, 2)}
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		return configureShell(cmd, c, "allow", args)
	})
}

// ShellRevoke is patchbay shell revoke.
func ShellRevoke() *cobra.Command {
	cmd := &cobra.Command{Use: "revoke [CALLER] COMMAND", Short: "Take back an allowed command", Args: cobra.RangeArgs(1, 2)}
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		return configureShell(cmd, c, "revoke", args)
	})
}

// configureShell sets one member of a policy. The arguments are [CALLER] VALUE.
func configureShell(cmd *cobra.Command, c *client.Client, member string, args []string) error {
	caller := "cli"
	if len(args) == 2 {
		caller = args[0]
	}
	// The typed input would leave out an empty value, which the host must refuse.
	input := map[string]string{"caller": caller, member: args[len(args)-1]}
	return hostconn.ShowAnswer(cmd, c, "shell.configure", input, func(policy client.ShellPolicy) {
		printShellPolicy(cmd.OutOrStdout(), policy)
		if member == "allow" && policy.Level == "protected" {
			fmt.Fprintf(cmd.ErrOrStderr(), "Nothing runs at this level; raise it with: patchbay shell level %s commandApproval\n", policy.Caller)
		}
	})
}

func printShellPolicy(w io.Writer, policy client.ShellPolicy) {
	fmt.Fprintf(w, "%s: %s\n", policy.Caller, policy.Level)
	for _, command := range policy.Commands {
		fmt.Fprintf(w, "  allowed: %s\n", text.Visible(command))
	}
}
