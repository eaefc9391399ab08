package hostcmd

import (
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// Logs is patchbay logs.
func Logs() *cobra.Command {
	cmd := &cobra.Command{Use: "logs [PLUGIN]", Short: "Print the recent log of the host and its plugins", Args: cobra.MaximumNArgs(1), ValidArgsFunction: hostconn.CompletePlugins}
	follow := cmd.Flags().BoolP("follow", "f", false, "keep printing lines as they come")
	lines := cmd.Flags().UintP("lines", "n", 200, "how many recent lines to print")
	return hostconn.EitherCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		plugin := cmdio.Argument(args, 0)
		limit := int64(*lines)
		if *follow {
			return followLogs(cmd, c, client.LogsFollowInput{Plugin: plugin, Limit: &limit})
		}
		return hostconn.ShowAnswer(cmd, c, "logs.list", client.LogsListInput{Plugin: plugin, Limit: &limit}, func(log client.LogsListOutput) {
			for _, line := range log.Lines {
				_ = cmdio.PrintLogLine(cmd.OutOrStdout(), line)
			}
		})
	})
}

func followLogs(cmd *cobra.Command, c *client.Client, input client.LogsFollowInput) error {
	if cmdio.WantsJSON(cmd) {
		return hostconn.PrintStream(cmd, c, "logs.follow", input)
	}
	return c.LogsFollow(cmd.Context(), input, func(line client.LogLine) error { return cmdio.PrintLogLine(cmd.OutOrStdout(), line) })
}
