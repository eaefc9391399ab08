package clientcmd

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/registry/approval"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// ShellRun is patchbay shell run.
func ShellRun() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "run COMMAND",
		Short:   "Run a command on the host, and exit as it does",
		Example: "  patchbay shell run 'git status --short'",
		Args:    cobra.ExactArgs(1),
	}
	return hostconn.ClientCommand(cmd, runShell)
}

func runShell(cmd *cobra.Command, c *client.Client, args []string) error {
	stopAsking := askAboutShell(cmd, args[0])
	done, err := c.ShellExecute(cmd.Context(), client.ShellExecuteInput{Command: args[0]})
	stopAsking()
	if err != nil {
		return err
	}
	if cmdio.WantsJSON(cmd) {
		err = cmdio.PrintJSON(cmd.OutOrStdout(), done)
	} else {
		relay(cmd.OutOrStdout(), done.Stdout)
		relay(cmd.ErrOrStderr(), done.Stderr)
	}
	if err == nil && done.ExitCode != 0 {
		return cmdio.ExitError{Code: int(done.ExitCode)}
	}
	return err
}

// relay passes a command's output on unchanged, unless to a terminal.
func relay(w io.Writer, output string) {
	if cmdio.IsTerminal(w) {
		output = text.Plain(output)
	}
	fmt.Fprint(w, output)
}

// askAboutShell asks an owner at the terminal in place, should command come to
// wait for them. Nobody else may see the queue.
func askAboutShell(cmd *cobra.Command, command string) (stop func()) {
	if cmd.Flags().Changed("socket") { // it may be another host's
		return func() {}
	}
	c, err := hostconn.DialOwner(cmd)
	if err != nil {
		return func() {}
	}
	earlier, err := c.ApprovalsList(cmd.Context()) // other clients' requests, however alike
	if err != nil {
		return func() { c.Close() }
	}
	ctx, cancel := context.WithCancel(cmd.Context())
	var watching sync.WaitGroup
	watching.Go(func() {
		question := hostconn.NewPrompter(cmd, c, true)
		defer question.Stop()
		askedID := ""
		_ = c.ApprovalsWatch(ctx, func(list client.ApprovalsWatchOutput) error { // the command itself reports a lost host
			for _, request := range list.Approvals {
				if askedID == "" && !hostconn.HasRequest(earlier.Approvals, request.ID) && asksToRun(request, command) {
					askedID = request.ID
					question.Ask(askedID)
				}
			}
			if askedID != "" && !hostconn.HasRequest(list.Approvals, askedID) {
				cancel()
			}
			return nil
		})
	})
	return func() {
		cancel()
		watching.Wait()
		c.Close()
	}
}

func asksToRun(request client.Approval, command string) bool {
	if request.Kind != string(approval.Shell) {
		return false
	}
	var about struct{ Caller, Command, Stdin string }
	if err := json.Unmarshal(request.Details, &about); err != nil {
		return false
	}
	return about.Caller == "cli" && about.Command == command && about.Stdin == ""
}
