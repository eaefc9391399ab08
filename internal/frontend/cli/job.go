package cli

import (
	"fmt"
	"io"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/jobs"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

func newJobList() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List jobs, newest first", Args: cobra.NoArgs}
	limit := cmd.Flags().Int("limit", 20, "how many to list")
	status := cmd.Flags().String("status", "", "only those with this status, such as waiting_confirmation")
	return clientCommand(cmd, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		input := client.JobsListInput{Limit: new(int64(*limit)), Status: *status}
		return showAnswer(cmd, c, "jobs.list", input, func(list client.JobsListOutput) {
			if len(list.Jobs) == 0 {
				fmt.Fprintln(cmd.OutOrStdout(), "No jobs.")
			}
			printSection(cmd.OutOrStdout(), "Jobs", list.Jobs, func(job client.Job) string {
				return fmt.Sprintf("%s\t%s\t%s\t%s", job.ID, job.Status, text.Line(job.Provider), text.CutRunes(text.Line(job.Instruction), 60))
			})
		})
	})
}

func newJobShow() *cobra.Command {
	cmd := &cobra.Command{Use: "show [JOB]", Short: "Show a job, or the newest", Args: cobra.MaximumNArgs(1), ValidArgsFunction: completeJobs}
	return clientCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		input := client.JobsGetInput{ID: argument(args, 0)}
		return showAnswer(cmd, c, "jobs.get", input, func(job client.Job) { printJob(cmd.OutOrStdout(), job) })
	})
}

func printJob(w io.Writer, job client.Job) {
	printJobState(w, job.ID, job.Status)
	field := func(label, value string) {
		if value != "" {
			printJobField(w, label, value)
		}
	}
	field("assistant", job.Provider)
	field("project", job.ProjectID)
	field("source", job.Source)
	field("created", job.CreatedAt)
	field("instruction", job.Instruction)
	field("progress", job.Progress)
	field("result", job.Result)
	field("error", job.Error)
}

func newJobWhy() *cobra.Command {
	cmd := &cobra.Command{Use: "why [JOB]", Short: "Show what each hook changed in a job, and how long it took", Args: cobra.MaximumNArgs(1), ValidArgsFunction: completeJobs}
	return clientCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		input := client.JobsTraceInput{ID: argument(args, 0)}
		return showAnswer(cmd, c, "jobs.trace", input, func(trace jobs.Trace) { printTrace(cmd.OutOrStdout(), trace) })
	})
}

func newJobCancel() *cobra.Command {
	cmd := &cobra.Command{Use: "cancel [JOB]", Short: "Cancel a job, or the newest", Args: cobra.MaximumNArgs(1), ValidArgsFunction: completeJobs}
	return clientCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		input := client.JobsCancelInput{ID: argument(args, 0)}
		return showAnswer(cmd, c, "jobs.cancel", input, func(job client.Job) { printJobState(cmd.OutOrStdout(), job.ID, job.Status) })
	})
}
