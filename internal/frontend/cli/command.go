package cli

import (
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// runFunc is the body of a command that talks to a host.
type runFunc func(cmd *cobra.Command, c *client.Client, args []string) error

// dialFunc is dialClient or dialOwner.
type dialFunc func(*cobra.Command) (*client.Client, error)

// clientCommand completes a command that anyone may run against a host, with
// --socket and --json.
func clientCommand(cmd *cobra.Command, run runFunc) *cobra.Command {
	socketFlag(cmd)
	jsonFlag(cmd)
	cmd.RunE = connected(dialClient, run)
	return cmd
}

// ownerCommand completes a command that only the owner may run, with --json.
func ownerCommand(cmd *cobra.Command, run runFunc) *cobra.Command {
	jsonFlag(cmd)
	cmd.Short += " (owner)"
	cmd.RunE = connected(dialOwner, run)
	return cmd
}

func connected(connect dialFunc, run runFunc) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		c, err := connect(cmd)
		if err != nil {
			return err
		}
		defer c.Close()
		return run(cmd, c, args)
	}
}
