package ownercmd

import (
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// JobConfirm is patchbay job confirm. It needs an id, since the newest job
// may not be the one that the owner saw.
func JobConfirm() *cobra.Command {
	cmd := &cobra.Command{Use: "confirm JOB", Short: "Let a waiting job run", Args: cobra.ExactArgs(1), ValidArgsFunction: hostconn.CompleteJobs}
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		return hostconn.ShowAnswer(cmd, c, "jobs.confirm", client.JobsConfirmInput{ID: args[0]}, func(job client.Job) {
			cmdio.PrintJobState(cmd.OutOrStdout(), job.ID, job.Status)
		})
	})
}

// JobDelete is patchbay job delete.
func JobDelete() *cobra.Command {
	cmd := &cobra.Command{Use: "delete JOB", Short: "Delete a job that has ended, with its trace", Args: cobra.ExactArgs(1), ValidArgsFunction: hostconn.CompleteJobs}
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		return hostconn.ShowAnswer(cmd, c, "jobs.delete", client.JobsDeleteInput{ID: args[0]}, func(struct{}) {
			cmdio.PrintJobState(cmd.OutOrStdout(), args[0], "deleted")
		})
	})
}
