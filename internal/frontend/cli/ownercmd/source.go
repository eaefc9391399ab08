package ownercmd

import (
	"fmt"

	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// BoardAdd is patchbay board add.
func BoardAdd() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "add NAME --event EVENT...",
		Short: "Add a source: any button that can run a command or send a request",
		Example: `  patchbay board add deck --event key.press --event dial.turn
  patchbay board add yes-key --event boot.double boot.triple`,
		Args: cobra.MinimumNArgs(1),
	}
	events := cmd.Flags().StringSlice("event", nil, "an `EVENT` that it may raise; patchbay capabilities lists them")
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		if len(*events) == 0 {
			return cmdio.Usagef("a source needs the events that it may raise; add one, such as --event key.press")
		}
		input := client.BoardsAddInput{Name: args[0], Events: append(*events, args[1:]...)}
		return hostconn.ShowAnswer(cmd, c, "boards.add", input, func(added client.BoardsAddOutput) {
			w := cmd.OutOrStdout()
			fmt.Fprintf(w, "Added source %s. Its token, which is shown only this once:\n\n  %s\n\nRaise an event:\n\n", input.Name, added.Token)
			fmt.Fprintf(w, "  patchbay emit %s %s name=test\n", input.Name, input.Events[0])
			if added.URL != "" {
				fmt.Fprintf(w, "  curl -H \"Authorization: Bearer $TOKEN\" -d name=test %s/%s\n", added.URL, input.Events[0])
			}
		})
	})
}

// Emit is patchbay emit.
func Emit() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "emit NAME EVENT [KEY=VALUE]...",
		Short:   "Raise an event as a source",
		Example: "  patchbay emit deck key.press name=deploy",
		Args:    cobra.MinimumNArgs(2), ValidArgsFunction: completeBoards,
	}
	return hostconn.UnattendedOwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		fields, err := cmdio.EventFields(args[2:])
		if err != nil {
			return err
		}
		input := client.BoardsEmitInput{DeviceID: args[0], Name: args[1], Fields: fields}
		return hostconn.ShowAnswer(cmd, c, "boards.emit", input, func(raised client.Raised) {
			if raised.Answer != "" {
				fmt.Fprintf(cmd.OutOrStdout(), "The question is %s.\n", raised.Answer)
			}
		})
	})
}

// BoardListen is patchbay board listen.
func BoardListen() *cobra.Command {
	cmd := &cobra.Command{Use: "listen NAME", Short: "Print a source's commands as lines of JSON", Args: cobra.ExactArgs(1), ValidArgsFunction: completeBoards}
	audio := cmd.Flags().Bool("audio", false, "give each sound too, as a WAV in base64")
	return hostconn.UnattendedOwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		return hostconn.PrintStream(cmd, c, "boards.listen", client.BoardsListenInput{DeviceID: args[0], Audio: audio})
	})
}
