package clientcmd

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// inputFlags adds the two ways to give an operation's input, and returns its reader.
func inputFlags(cmd *cobra.Command) func() (json.RawMessage, error) {
	literal := cmd.Flags().String("input", "{}", "the operation's input, as `JSON`")
	path := cmd.Flags().String("input-file", "", "read the input from this `file`, or - for standard input")
	return func() (input json.RawMessage, err error) {
		input = json.RawMessage(*literal)
		if cmd.Flags().Changed("input-file") {
			if cmd.Flags().Changed("input") {
				return nil, cmdio.Usagef("give --input or --input-file, not both")
			}
			input, err = readInput(cmd.InOrStdin(), *path)
			if err != nil {
				return nil, err
			}
		}
		if err := json.Unmarshal(input, new(json.RawMessage)); err != nil {
			return nil, cmdio.ExitError{Code: cmdio.ExitUsage, Err: abi.Errorf(abi.InvalidInput, "the input is not JSON: %v", err).Next(`write an object, such as '{"key": "value"}'`)}
		}
		return input, nil
	}
}

func readInput(from io.Reader, path string) ([]byte, error) {
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		from = file
	}
	limit := program.Catalogue().Bounds().FrameBytes
	content, err := io.ReadAll(io.LimitReader(from, int64(limit)+1))
	if err != nil {
		return nil, err
	}
	if len(content) > limit {
		return nil, abi.Errorf(abi.InvalidInput, "the input is over the limit of %d bytes", limit)
	}
	return text.Decode(content)
}

// PluginSend is patchbay plugin send.
func PluginSend() *cobra.Command {
	cmd := &cobra.Command{Use: "send PLUGIN OPERATION", Aliases: []string{"invoke"}, Short: "Call an operation, and print its answer as JSON", Args: cobra.ExactArgs(2)}
	read := inputFlags(cmd)
	return scoped(cmd, func(cmd *cobra.Command, c *client.Client, scope client.Scope, args []string) error {
		input, err := read()
		if err != nil {
			return err
		}
		var output json.RawMessage
		if err := c.Invoke(cmd.Context(), scope, args[0], args[1], input, &output); err != nil {
			return err
		}
		return cmdio.PrintAnswer(cmd.OutOrStdout(), output)
	})
}

// PluginSubscribe is patchbay plugin subscribe.
func PluginSubscribe() *cobra.Command {
	cmd := &cobra.Command{Use: "subscribe PLUGIN OPERATION", Short: "Follow a stream, and print each event as a line of JSON", Args: cobra.ExactArgs(2)}
	read := inputFlags(cmd)
	limit := cmd.Flags().Int("limit", 0, "stop after this many events")
	timeout := cmd.Flags().Duration("timeout", 0, "stop after this long, such as 30s or 500ms")
	return scoped(cmd, func(cmd *cobra.Command, c *client.Client, scope client.Scope, args []string) error {
		if cmd.Flags().Changed("limit") && *limit <= 0 || cmd.Flags().Changed("timeout") && *timeout <= 0 {
			return cmdio.Usagef("--limit and --timeout must be positive")
		}
		input, err := read()
		if err != nil {
			return err
		}
		ctx := cmd.Context()
		if *timeout > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, *timeout)
			defer cancel()
		}
		printed := 0
		errEnough := errors.New("enough")
		err = c.Subscribe(ctx, scope, args[0], args[1], input, func(event json.RawMessage) error {
			if err := cmdio.PrintJSONLine(cmd.OutOrStdout(), event); err != nil {
				return err
			}
			printed++
			if printed == *limit {
				return errEnough
			}
			return nil
		})
		if errors.Is(err, errEnough) || errors.Is(err, context.DeadlineExceeded) {
			return nil
		}
		return err
	})
}
