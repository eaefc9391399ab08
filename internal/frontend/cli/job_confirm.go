package cli

import (
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// newJobConfirm is patchbay job confirm. It needs an id, since the newest job
// may not be the one that the owner saw.
func newJobConfirm() *cobra.Command {
	cmd := &cobra.Command{Use: "confirm JOB", Short: "Let a waiting job run", Args: cobra.ExactArgs(1), ValidArgsFunction: completeJobs}
	return ownerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		return showAnswer(cmd, c, "jobs.confirm", client.JobsConfirmInput{ID: args[0]}, func(job client.Job) {
			printJobState(cmd.OutOrStdout(), job.ID, job.Status)
		})
	})
}
