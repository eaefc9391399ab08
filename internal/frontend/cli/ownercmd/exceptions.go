package ownercmd

import (
	"fmt"
	"time"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// Exceptions is patchbay exceptions.
func Exceptions() *cobra.Command {
	cmd := &cobra.Command{Use: "exceptions", Short: "Show what you have allowed or paused, or take it back", Args: cobra.NoArgs}
	cmd.AddCommand(exceptionsRemove())
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		return hostconn.ShowAnswer(cmd, c, "exceptions.list", nil, func(list client.ExceptionsListOutput) {
			out := cmd.OutOrStdout()
			if len(list.Exceptions)+len(list.Pauses) == 0 {
				fmt.Fprintln(out, "No exceptions, and nothing is paused. patchbay allow makes one for a call that was stopped.")
			}
			cmdio.PrintExceptions(out, "Exceptions", list.Exceptions)
			cmdio.PrintExceptions(out, "Paused", list.Pauses)
		})
	})
}

func exceptionsRemove() *cobra.Command {
	cmd := &cobra.Command{Use: "remove ID", Short: "End an exception or a pause", Args: cobra.ExactArgs(1)}
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		return hostconn.ShowAnswer(cmd, c, "exceptions.remove", client.ExceptionsRemoveInput{ID: args[0]}, func(e client.Exception) {
			fmt.Fprintf(cmd.OutOrStdout(), "Removed %s, which said: %s\n", e.ID, text.Visible(e.Covers))
		})
	})
}

// Pause is patchbay pause.
func Pause() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pause [PLUGIN]...",
		Short: "Go without some guards, or all, for a while",
		Long: `Stop putting prompts and tool calls to the plugins named, or to all, in every session. A paused plugin
stops nothing, even if it is required and broken. Results are still masked. The pause ends by itself.`,
		Example: `  patchbay pause safe-shell --for 10m`,
	}
	length := cmd.Flags().Duration("for", 10*time.Minute, "how long")
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, plugins []string) error {
		if *length < time.Millisecond {
			return errNoLength
		}
		input := client.ExceptionsPauseInput{Plugins: plugins, ForMs: length.Milliseconds()}
		return hostconn.ShowAnswer(cmd, c, "exceptions.pause", input, func(paused client.ExceptionsPauseOutput) {
			for _, e := range paused.Pauses {
				fmt.Fprintf(cmd.OutOrStdout(), "Paused %s: %s.\n", cmdio.Lasts(e), text.Visible(e.Covers))
			}
			fmt.Fprintln(cmd.OutOrStdout(), "That holds in every session and folder, and for a key in a prompt too. patchbay resume ends it sooner.")
		})
	})
}

// Resume is patchbay resume.
func Resume() *cobra.Command {
	cmd := &cobra.Command{Use: "resume", Short: "End every pause", Args: cobra.NoArgs}
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		return hostconn.ShowAnswer(cmd, c, "exceptions.resume", nil, func(ended client.ExceptionsResumeOutput) {
			if len(ended.Pauses) == 0 {
				fmt.Fprintln(cmd.OutOrStdout(), "Nothing was paused.")
			} else {
				fmt.Fprintln(cmd.OutOrStdout(), "Resumed: no plugin is paused now.")
			}
		})
	})
}
