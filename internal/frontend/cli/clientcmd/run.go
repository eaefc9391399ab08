package clientcmd

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/internal/jobs"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// Run is patchbay run.
func Run() *cobra.Command {
	cmd := &cobra.Command{
		Use: "run [TEXT]", Short: "Give an assistant an instruction",
		Long: "Give an assistant an instruction. For the owner at a terminal it runs at once, and the answer\nis printed. For anyone else the job waits until the owner confirms it.\n\nWith no TEXT, or after a last word of -, standard input is read.",
		Example: `  patchbay run "Summarise the last commit"
  git diff | patchbay run "Review this:" -`,
	}
	agent := cmd.Flags().String("agent", "", "the assistant's `id` (default: the first)")
	project := cmd.Flags().String("project", "", "the project's `id` (default: the first)")
	session := cmd.Flags().String("session", "", "go on with the session that has this `id`, or with that job's")
	cmd.MarkFlagsMutuallyExclusive("session", "agent")
	cmd.MarkFlagsMutuallyExclusive("session", "project")
	wait := cmd.Flags().Bool("wait", false, "wait for the answer even if the owner has yet to confirm")
	hostconn.SocketFlag(cmd)
	cmdio.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 && cmdio.IsTerminal(cmd.InOrStdin()) {
			return cmdio.Usagef("there is no instruction; give it as TEXT, or on standard input")
		}
		dial := hostconn.DialEither
		if readsInput(args) {
			dial = hostconn.DialEitherWithInput
		}
		c, owner, err := dial(cmd)
		if err != nil {
			return err
		}
		defer c.Close()
		instruction, err := readInstruction(cmd, args)
		if err != nil {
			return err
		}
		job, err := addJob(cmd.Context(), c, *session, client.JobsCreateInput{Instruction: instruction, AgentID: *agent, ProjectID: *project})
		if err != nil {
			return err
		}
		if !owner {
			fmt.Fprintf(cmd.ErrOrStderr(), "Waiting for the owner: patchbay job confirm %s\n", job.ID)
		}
		if owner || *wait {
			job, err = finishJob(cmd, c, job.ID, owner)
			if err != nil {
				return err
			}
			warnOfMishaps(cmd, c, job.ID)
		}
		return printOutcome(cmd, job)
	}
	return cmd
}

// addJob begins a session, unless it is given one, or a job of one.
func addJob(ctx context.Context, c *client.Client, session string, input client.JobsCreateInput) (client.Job, error) {
	if session == "" {
		created, err := c.JobsCreate(ctx, input)
		return created.Job, err
	}
	if earlier, err := c.JobsGet(ctx, client.JobsGetInput{ID: session}); err == nil {
		session = earlier.VibeSessionID
	}
	return c.JobsSubmit(ctx, client.JobsSubmitInput{Instruction: input.Instruction, SessionID: session})
}

// finishJob waits for a job's end, after confirming it for the owner. An
// interrupt cancels the job too.
func finishJob(cmd *cobra.Command, c *client.Client, id string, owner bool) (client.Job, error) {
	ctx := cmd.Context()
	defer func() {
		if ctx.Err() != nil {
			_, _ = c.JobsCancel(context.WithoutCancel(ctx), client.JobsCancelInput{ID: id}) // it may have ended
		}
	}()
	if owner {
		defer tellOfQuestions(ctx, cmd.ErrOrStderr(), c, id)()
		if _, err := c.JobsConfirm(ctx, client.JobsConfirmInput{ID: id}); err != nil {
			return client.Job{}, err
		}
	}
	return c.JobsWait(ctx, client.JobsWaitInput{ID: id})
}

// warnOfMishaps names each plugin that failed or was skipped in a job, once for each cause.
func warnOfMishaps(cmd *cobra.Command, c *client.Client, id string) {
	trace, err := c.JobsTrace(cmd.Context(), client.JobsTraceInput{ID: id})
	if err != nil {
		cmdio.Warn(cmd, fmt.Errorf("whether every plugin ran is not known: %w", err))
	}
	if slices.ContainsFunc(trace.Hooks, isStop) {
		cmdio.Warn(cmd, errors.New("a guard stopped a prompt or a call; the owner can let it through once with patchbay allow"))
	}
	warned := map[string]bool{}
	for _, run := range trace.Hooks {
		if outcome := registry.Outcome(run.Outcome); outcome == registry.OK || outcome == registry.Rewrote {
			continue
		}
		if mishap := cmdio.DescribeMishap(run); !warned[mishap] {
			warned[mishap] = true
			cmdio.Warn(cmd, errors.New("warning: "+mishap))
		}
	}
}

func isStop(run client.HookRun) bool {
	return run.Decision == pipeline.Deny && (run.Hook == abi.OnPrompt || run.Hook == abi.OnToolCall)
}

func printOutcome(cmd *cobra.Command, job client.Job) error {
	out := cmd.OutOrStdout()
	status := jobs.Status(job.Status)
	var err error
	switch {
	case cmdio.WantsJSON(cmd):
		err = cmdio.PrintAnswer(out, registry.MustEncode(job))
	case status.Active():
		cmdio.PrintJobState(out, job.ID, job.Status)
	case job.Result != "":
		_, err = fmt.Fprintln(out, cmdio.Indented(job.Result, ""))
	}
	if status == jobs.Failed || status == jobs.Cancelled {
		return fmt.Errorf("job %s %s; see patchbay job why %[1]s", job.ID, cmdio.WithReason(job.Status, job.Error))
	}
	if !status.Active() && job.Error != "" {
		return fmt.Errorf("job %s %s, but %s", job.ID, job.Status, job.Error)
	}
	return err
}
