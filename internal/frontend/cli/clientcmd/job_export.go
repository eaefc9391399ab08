package clientcmd

import (
	"github.com/patchbay-host/patchbay/internal/author/scenario"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// JobExport is patchbay job export.
func JobExport() *cobra.Command {
	cmd := &cobra.Command{
		Use: "export [JOB]", Short: "Print a job, or the newest, as a scenario for patchbay test",
		Long:    "Print a scenario that expects what happened in a job. Change what was wrong, and it is a test.",
		Example: "  patchbay job export --plugin redactor > redactor/tests/leak" + scenario.Suffix,
		Args:    cobra.MaximumNArgs(1), ValidArgsFunction: hostconn.CompleteJobs,
	}
	plugin := cmd.Flags().String("plugin", "", "only what the plugin with this `id` got, and made of it")
	return hostconn.ClientCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		trace, err := c.JobsTrace(cmd.Context(), client.JobsTraceInput{ID: cmdio.Argument(args, 0)})
		if err != nil {
			return err
		}
		s, err := scenario.FromJob(trace, *plugin)
		if err != nil {
			return err
		}
		return cmdio.PrintJSON(cmd.OutOrStdout(), s)
	})
}
