package hostconn

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/control"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// SocketFlag adds --socket, which DialClient honours, to a client's command.
func SocketFlag(cmd *cobra.Command) {
	cmd.Flags().String("socket", "", "the `path` of the host's control.sock (default: agent/control.sock in its home)")
}

// ErrNoHost means that nothing listens on the socket.
var ErrNoHost = errors.New("no host is running")

// DialClient connects to control.sock. Close the client when done.
func DialClient(cmd *cobra.Command) (*client.Client, error) {
	if path, _ := cmd.Flags().GetString("socket"); path != "" {
		return Dial(cmd.Context(), path)
	}
	home, err := client.Home()
	if err != nil {
		return nil, err
	}
	return Dial(cmd.Context(), control.ClientSocket(home))
}

// RefuseUnlessOwner wants a terminal, so that an agent does not approve its own
// request, or remove its own guard, in passing.
func RefuseUnlessOwner(cmd *cobra.Command) error {
	if cmdio.IsTerminal(cmd.InOrStdin()) {
		return nil
	}
	return abi.Errorf(abi.PermissionDenied, "%s is for the owner, and standard input is not a terminal", cmd.CommandPath()).
		Next("ask the owner to run it in a terminal")
}

// DialOwner connects to owner.sock, for someone at a terminal.
func DialOwner(cmd *cobra.Command) (*client.Client, error) {
	if err := RefuseUnlessOwner(cmd); err != nil {
		return nil, err
	}
	return DialUnattendedOwner(cmd)
}

// DialPipingOwner is DialOwner for a command whose input is a pipe. Its errors
// must go to a terminal instead.
func DialPipingOwner(cmd *cobra.Command) (*client.Client, error) {
	if !cmdio.IsTerminal(cmd.ErrOrStderr()) {
		return nil, abi.Errorf(abi.PermissionDenied, "%s is for the owner, and standard error is not a terminal", cmd.CommandPath()).
			Next("ask the owner to run it in a terminal")
	}
	return DialUnattendedOwner(cmd)
}

// DialUnattendedOwner connects to owner.sock, with or without a terminal.
func DialUnattendedOwner(cmd *cobra.Command) (*client.Client, error) {
	home, err := client.Home()
	if err != nil {
		return nil, err
	}
	return Dial(cmd.Context(), control.OwnerSocket(home))
}

// DialEither connects as the owner for someone at a terminal who names no
// socket and can reach the owner's, and as a client for anyone else.
func DialEither(cmd *cobra.Command) (c *client.Client, owner bool, err error) {
	return dialEither(cmd, cmdio.IsTerminal(cmd.InOrStdin()))
}

// DialEitherWithInput is DialEither for a command whose standard input has its
// data. Its standard error then shows whether there is a terminal.
func DialEitherWithInput(cmd *cobra.Command) (c *client.Client, owner bool, err error) {
	return dialEither(cmd, cmdio.IsTerminal(cmd.InOrStdin()) || cmdio.IsTerminal(cmd.ErrOrStderr()))
}

func dialEither(cmd *cobra.Command, atTerminal bool) (c *client.Client, owner bool, err error) {
	if atTerminal && !cmd.Flags().Changed("socket") {
		if c, err := DialUnattendedOwner(cmd); err == nil {
			return c, true, nil
		}
	}
	c, err = DialClient(cmd)
	return c, false, err
}

// Dial connects to the socket at path.
func Dial(ctx context.Context, path string) (*client.Client, error) {
	if err := control.CheckPath(path); err != nil {
		return nil, err
	}
	c, err := client.Dial(ctx, path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) {
		return nil, fmt.Errorf("%w at %s; start one with patchbay serve", ErrNoHost, path)
	}
	return c, err
}
