package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/frontend/control"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// homeDir is the host's folder.
func homeDir() (string, error) { return client.Home() }

// socketFlag adds --socket, which dialClient honours, to a client's command.
func socketFlag(cmd *cobra.Command) {
	cmd.Flags().String("socket", "", "the `path` of the host's control.sock (default: agent/control.sock in its home)")
}

var errNoHost = errors.New("no host is running")

// dialClient connects to control.sock. Close the client when done.
func dialClient(cmd *cobra.Command) (*client.Client, error) {
	if path, _ := cmd.Flags().GetString("socket"); path != "" {
		return dial(cmd.Context(), path)
	}
	home, err := homeDir()
	if err != nil {
		return nil, err
	}
	return dial(cmd.Context(), control.ClientSocket(home))
}

// dialOwner connects to owner.sock. It wants a terminal, so that an agent does
// not approve its own request in passing.
func dialOwner(cmd *cobra.Command) (*client.Client, error) {
	if !isTerminal(cmd.InOrStdin()) {
		return nil, abi.Errorf(abi.PermissionDenied, "%s is for the owner, and standard input is not a terminal", cmd.CommandPath()).
			Next("ask the owner to run it in a terminal")
	}
	home, err := homeDir()
	if err != nil {
		return nil, err
	}
	return dial(cmd.Context(), control.OwnerSocket(home))
}

// dialAsEither connects as the owner for someone at a terminal who names no
// socket and can reach the owner's, and as a client for anyone else.
func dialAsEither(cmd *cobra.Command) (c *client.Client, owner bool, err error) {
	if !cmd.Flags().Changed("socket") {
		if c, err := dialOwner(cmd); err == nil {
			return c, true, nil
		}
	}
	c, err = dialClient(cmd)
	return c, false, err
}

func dial(ctx context.Context, path string) (*client.Client, error) {
	if err := control.CheckPath(path); err != nil {
		return nil, err
	}
	c, err := client.Dial(ctx, path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) {
		return nil, fmt.Errorf("%w at %s; start one with patchbay serve", errNoHost, path)
	}
	return c, err
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// askHost invokes one of the host's own operations.
func askHost[Out any](ctx context.Context, c *client.Client, operation string, input any) (out Out, err error) {
	err = c.Invoke(ctx, client.Desktop(), client.Host, operation, input, &out)
	return out, err
}

// followHost subscribes to one of the host's own streams.
func followHost[Event any](ctx context.Context, c *client.Client, operation string, input any, each func(Event) error) error {
	return c.Subscribe(ctx, client.Desktop(), client.Host, operation, input, func(value json.RawMessage) error {
		var event Event
		if err := json.Unmarshal(value, &event); err != nil {
			return err
		}
		return each(event)
	})
}

// connected makes a command's RunE of a function that needs a connection.
func connected(dial func(*cobra.Command) (*client.Client, error), run func(*cobra.Command, *client.Client, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		c, err := dial(cmd)
		if err != nil {
			return err
		}
		defer c.Close()
		return run(cmd, c, args)
	}
}

// showAnswer invokes a host operation. With --json it prints the answer as it
// came, and otherwise has show print it for people.
func showAnswer[Out any](cmd *cobra.Command, c *client.Client, operation string, input any, show func(Out)) error {
	answer, err := askHost[json.RawMessage](cmd.Context(), c, operation, input)
	if err != nil {
		return err
	}
	if wantsJSON(cmd) {
		return printAnswer(cmd.OutOrStdout(), answer)
	}
	var out Out
	if err := json.Unmarshal(answer, &out); err != nil {
		return err
	}
	show(out)
	return nil
}

func wantsJSON(cmd *cobra.Command) bool {
	asJSON, _ := cmd.Flags().GetBool("json")
	return asJSON
}

// clientCommand completes a command that anyone may run against a host.
func clientCommand(cmd *cobra.Command, run func(*cobra.Command, *client.Client, []string) error) *cobra.Command {
	socketFlag(cmd)
	jsonFlag(cmd)
	cmd.RunE = connected(dialClient, run)
	return cmd
}

// ownerCommand completes a command that only the owner may run.
func ownerCommand(cmd *cobra.Command, run func(*cobra.Command, *client.Client, []string) error) *cobra.Command {
	jsonFlag(cmd)
	cmd.Short += " (owner)"
	cmd.RunE = connected(dialOwner, run)
	return cmd
}
