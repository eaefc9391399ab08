package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/jobs"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

func newRun() *cobra.Command {
	cmd := &cobra.Command{
		Use: "run TEXT", Short: "Give an assistant an instruction", Args: cobra.MinimumNArgs(1),
		Long: "Give an assistant an instruction. For the owner at a terminal it runs at once, and the answer\nis printed. For anyone else the job waits until the owner confirms it.",
	}
	agent := cmd.Flags().String("agent", "", "the assistant's `id` (default: the first)")
	project := cmd.Flags().String("project", "", "the project's `id` (default: the first)")
	wait := cmd.Flags().Bool("wait", false, "wait for the answer even if the owner has yet to confirm")
	socketFlag(cmd)
	jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, owner, err := dialAsEither(cmd)
		if err != nil {
			return err
		}
		defer c.Close()
		made, err := askHost[jobs.Created](cmd.Context(), c, "jobs.create", map[string]string{"instruction": strings.Join(args, " "), "agentId": *agent, "projectId": *project})
		if err != nil {
			return err
		}
		job := made.Job
		if !owner {
			fmt.Fprintf(cmd.ErrOrStderr(), "Waiting for the owner: patchbay job confirm %s\n", job.ID)
		}
		if owner || *wait {
			if job, err = finishJob(cmd.Context(), c, job.ID, owner); err != nil {
				return err
			}
		}
		return printOutcome(cmd, job)
	}
	return cmd
}

// finishJob waits for a job's end. An interrupt cancels the job too.
func finishJob(ctx context.Context, c *client.Client, id string, confirm bool) (job jobs.Job, err error) {
	input := map[string]string{"id": id}
	if confirm {
		_, err = askHost[jobs.Job](ctx, c, "jobs.confirm", input)
	}
	if err == nil {
		job, err = askHost[jobs.Job](ctx, c, "jobs.wait", input)
	}
	if ctx.Err() != nil {
		_, _ = askHost[jobs.Job](context.WithoutCancel(ctx), c, "jobs.cancel", input) // it may have ended
	}
	return job, err
}

func printOutcome(cmd *cobra.Command, job jobs.Job) (err error) {
	switch out := cmd.OutOrStdout(); {
	case wantsJSON(cmd):
		err = printAnswer(out, registry.MustEncode(job))
	case job.Status.Active():
		printJobState(out, job)
	case job.Result != "":
		_, err = fmt.Fprintln(out, indented(job.Result, ""))
	}
	if job.Status == jobs.Failed || job.Status == jobs.Cancelled {
		return fmt.Errorf("job %s %s; see patchbay job why %[1]s", job.ID, strings.TrimSuffix(string(job.Status)+": "+job.Error, ": "))
	}
	return err
}

func printJobState(w io.Writer, job jobs.Job) { fmt.Fprintf(w, "Job %s: %s\n", job.ID, job.Status) }

func newJobList() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List jobs, newest first", Args: cobra.NoArgs}
	limit := cmd.Flags().Int("limit", 20, "how many to list")
	status := cmd.Flags().String("status", "", "only those with this status, such as waiting_confirmation")
	return clientCommand(cmd, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		input := map[string]any{"limit": *limit}
		if *status != "" {
			input["status"] = *status
		}
		return showAnswer(cmd, c, "jobs.list", input, func(list jobs.List) {
			if len(list.Jobs) == 0 {
				fmt.Fprintln(cmd.OutOrStdout(), "No jobs.")
			}
			printSection(cmd.OutOrStdout(), "Jobs", list.Jobs, func(job jobs.Job) string {
				return fmt.Sprintf("%s\t%s\t%s\t%s", job.ID, job.Status, text.Line(job.AgentID), text.CutRunes(text.Line(job.Instruction), 60))
			})
		})
	})
}

// jobAction is a command that invokes operation on one job.
func jobAction[Out any](operation string, show func(io.Writer, Out)) func(*cobra.Command, *client.Client, []string) error {
	return func(cmd *cobra.Command, c *client.Client, args []string) error {
		return showAnswer(cmd, c, operation, map[string]string{"id": argument(args, 0)}, func(out Out) { show(cmd.OutOrStdout(), out) })
	}
}

func newJobShow() *cobra.Command {
	cmd := &cobra.Command{Use: "show [JOB]", Short: "Show a job, or the newest", Args: cobra.MaximumNArgs(1), ValidArgsFunction: completeJobs}
	return clientCommand(cmd, jobAction("jobs.get", func(w io.Writer, job jobs.Job) {
		printJobState(w, job)
		for _, field := range [][2]string{
			{"assistant", job.AgentID}, {"project", job.ProjectID}, {"source", job.Source}, {"created", job.CreatedAt},
			{"instruction", job.Instruction}, {"progress", job.Progress}, {"result", job.Result}, {"error", job.Error},
		} {
			if field[1] != "" {
				fmt.Fprintf(w, "  %-12s %s\n", field[0], indented(field[1], strings.Repeat(" ", 15)))
			}
		}
	}))
}

func newJobWhy() *cobra.Command {
	cmd := &cobra.Command{Use: "why [JOB]", Short: "Show what each hook changed in a job, and how long it took", Args: cobra.MaximumNArgs(1), ValidArgsFunction: completeJobs}
	return clientCommand(cmd, jobAction("jobs.trace", printTrace))
}

func newJobCancel() *cobra.Command {
	cmd := &cobra.Command{Use: "cancel [JOB]", Short: "Cancel a job, or the newest", Args: cobra.MaximumNArgs(1), ValidArgsFunction: completeJobs}
	return clientCommand(cmd, jobAction("jobs.cancel", printJobState))
}

// newJobConfirm needs an id: the newest job may not be the one that the owner saw.
func newJobConfirm() *cobra.Command {
	cmd := &cobra.Command{Use: "confirm JOB", Short: "Let a waiting job run", Args: cobra.ExactArgs(1), ValidArgsFunction: completeJobs}
	return ownerCommand(cmd, jobAction("jobs.confirm", printJobState))
}

var completeJobs = completeFirst(dialClient, func(cmd *cobra.Command, c *client.Client) (ids []string) {
	list, _ := askHost[jobs.List](cmd.Context(), c, "jobs.list", nil)
	for _, job := range list.Jobs {
		ids = append(ids, cobra.CompletionWithDesc(job.ID, text.CutRunes(text.Line(job.Instruction), 60)))
	}
	return ids
})
