package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/registry/approval"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

func addShellCommands(root *cobra.Command) {
	group(root, "shell", "Run commands under the owner's shell policy, and set that policy").AddCommand(
		clientCommand(&cobra.Command{
			Use:     "run COMMAND",
			Short:   "Run a command on the host, and exit as it does",
			Example: "  patchbay shell run 'git status --short'",
			Args:    cobra.ExactArgs(1),
		}, runShell),
		ownerCommand(&cobra.Command{
			Use:   "level [[CALLER] LEVEL]",
			Short: "Show the policies, or set one to protected, commandApproval or fullAccess",
			Long: `CALLER is a plugin's id, or cli (the default) for every client of control.sock.

  protected        nothing runs; everyone starts here
  commandApproval  allowed commands run, and you are asked about any other
  fullAccess       anything runs, without asking`,
			Args: cobra.MaximumNArgs(2),
		}, configureShell("level")),
		ownerCommand(&cobra.Command{
			Use:   "allow [CALLER] COMMAND",
			Short: "Let exactly this command run without asking, at the level commandApproval",
			Args:  cobra.RangeArgs(1, 2),
		}, configureShell("allow")),
		ownerCommand(&cobra.Command{
			Use:   "revoke [CALLER] COMMAND",
			Short: "Take back an allowed command",
			Args:  cobra.RangeArgs(1, 2),
		}, configureShell("revoke")),
	)
}

func runShell(cmd *cobra.Command, c *client.Client, args []string) error {
	type result struct {
		Stdout   string `json:"stdout"`
		Stderr   string `json:"stderr"`
		ExitCode int    `json:"exitCode"`
	}
	stopAsking := askAboutShell(cmd, args[0])
	done, err := askHost[result](cmd.Context(), c, "shell.execute", map[string]string{"command": args[0]})
	stopAsking()
	if err != nil {
		return err
	}
	if wantsJSON(cmd) {
		err = printJSON(cmd.OutOrStdout(), done)
	} else {
		relay(cmd.OutOrStdout(), done.Stdout)
		relay(cmd.ErrOrStderr(), done.Stderr)
	}
	if err == nil && done.ExitCode != 0 {
		return exitError{code: done.ExitCode}
	}
	return err
}

// askAboutShell asks an owner at the terminal in place, should command come to
// wait for them. Nobody else may see the queue.
func askAboutShell(cmd *cobra.Command, command string) (stop func()) {
	if cmd.Flags().Changed("socket") { // it may be another host's
		return func() {}
	}
	c, err := dialOwner(cmd)
	if err != nil {
		return func() {}
	}
	earlier, err := askHost[approvalList](cmd.Context(), c, "approvals.list", nil) // other clients' requests, however alike
	if err != nil {
		return func() { c.Close() }
	}
	question, asked := &prompter{cmd: cmd, client: c, owner: true}, ""
	ctx, cancel := context.WithCancel(cmd.Context())
	var watching sync.WaitGroup
	watching.Go(func() {
		defer question.stop()
		_ = followHost(ctx, c, "approvals.watch", nil, func(list approvalList) error { // the command itself reports a lost host
			for _, request := range list.Approvals {
				if asked == "" && !earlier.has(request.ID) && asksToRun(request, command) {
					asked = request.ID
					question.ask(asked)
				}
			}
			if asked != "" && !list.has(asked) {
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

func asksToRun(request approval.Request, command string) bool {
	var about struct{ Caller, Command, Stdin string }
	return request.Kind == approval.Shell && json.Unmarshal(request.Details, &about) == nil &&
		about.Caller == "cli" && about.Command == command && about.Stdin == ""
}

// relay passes a command's output on unchanged, unless to a terminal.
func relay(w io.Writer, output string) {
	if isTerminal(w) {
		output = text.Plain(output)
	}
	fmt.Fprint(w, output)
}

type shellPolicy struct {
	Caller, Level string
	Commands      []string
}

func (p shellPolicy) print(w io.Writer) {
	fmt.Fprintf(w, "%s: %s\n", p.Caller, p.Level)
	for _, command := range p.Commands {
		fmt.Fprintf(w, "  allowed: %s\n", text.Visible(command))
	}
}

// configureShell sets one member of a policy to the last argument.
func configureShell(member string) func(*cobra.Command, *client.Client, []string) error {
	return func(cmd *cobra.Command, c *client.Client, args []string) error {
		out := cmd.OutOrStdout()
		if len(args) == 0 {
			return showAnswer(cmd, c, "shell.policies", nil, func(list struct{ Policies []shellPolicy }) {
				for _, p := range list.Policies {
					p.print(out)
				}
			})
		}
		if len(args) == 1 {
			args = []string{"cli", args[0]}
		}
		return showAnswer(cmd, c, "shell.configure", map[string]string{"caller": args[0], member: args[1]}, func(p shellPolicy) {
			if p.print(out); member == "allow" && p.Level == "protected" {
				fmt.Fprintf(cmd.ErrOrStderr(), "Nothing runs at this level; raise it with: patchbay shell level %s commandApproval\n", p.Caller)
			}
		})
	}
}
