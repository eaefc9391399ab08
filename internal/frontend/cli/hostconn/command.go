package hostconn

import (
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// RunFunc is the body of a command that talks to a host.
type RunFunc func(cmd *cobra.Command, c *client.Client, args []string) error

// DialFunc is DialClient or DialOwner.
type DialFunc func(*cobra.Command) (*client.Client, error)

// ClientCommand completes a command that anyone may run against a host, with
// --socket and --json.
func ClientCommand(cmd *cobra.Command, run RunFunc) *cobra.Command {
	SocketFlag(cmd)
	cmdio.JSONFlag(cmd)
	cmd.RunE = connected(DialClient, run)
	return cmd
}

// EitherCommand is ClientCommand for what the owner needs while clients crowd
// their socket. It must do the same for both, since it connects as [DialEither] does.
func EitherCommand(cmd *cobra.Command, run RunFunc) *cobra.Command {
	SocketFlag(cmd)
	cmdio.JSONFlag(cmd)
	cmd.RunE = connected(func(cmd *cobra.Command) (*client.Client, error) {
		c, _, err := DialEither(cmd)
		return c, err
	}, run)
	return cmd
}

// OwnerCommand completes a command that only the owner may run, with --json.
func OwnerCommand(cmd *cobra.Command, run RunFunc) *cobra.Command {
	cmdio.JSONFlag(cmd)
	cmd.Short += " (owner)"
	cmd.RunE = connected(DialOwner, run)
	return cmd
}

// UnattendedOwnerCommand is OwnerCommand for what the owner's keys and scripts
// run, where there is no terminal. It still needs owner.sock.
func UnattendedOwnerCommand(cmd *cobra.Command, run RunFunc) *cobra.Command {
	cmdio.JSONFlag(cmd)
	cmd.Short += " (owner, also without a terminal)"
	cmd.RunE = connected(DialUnattendedOwner, run)
	return cmd
}

func connected(connect DialFunc, run RunFunc) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		c, err := connect(cmd)
		if err != nil {
			return err
		}
		defer c.Close()
		return run(cmd, c, args)
	}
}
