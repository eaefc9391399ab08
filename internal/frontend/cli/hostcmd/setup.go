package hostcmd

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/assistants"
	"github.com/patchbay-host/patchbay/internal/assistants/hooksettings"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/internal/wiring/config"
	"github.com/patchbay-host/patchbay/internal/wiring/launch"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/patchbay-host/patchbay/plugins"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// Setup is patchbay setup.
func Setup() *cobra.Command {
	cmd := &cobra.Command{
		Use: "setup", Short: "Guard the assistants on this machine (owner)", Args: cobra.NoArgs,
		Long: `Start the host, install the default guards under one approval, connect each assistant that is here,
and show a denial. What is done already is left as it is, so it is safe to run again.

In CI or a container, --yes needs no terminal as long as it makes a new home.`,
	}
	yes := cmd.Flags().BoolP("yes", "y", false, "approve the default guards, and any --policy, without being asked")
	policyDir := cmd.Flags().String("policy", "", "also trust the policy of the repository in `DIR`")
	cmdio.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		home, err := client.Home()
		if err != nil {
			return err
		}
		s := &setup{cmd: cmd, home: home, yes: *yes, policyDir: *policyDir, out: cmd.OutOrStdout()}
		if cmdio.WantsJSON(cmd) {
			s.out = io.Discard
		}
		if err := s.run(cmd.Context()); err != nil || !cmdio.WantsJSON(cmd) {
			return err
		}
		return cmdio.PrintJSON(cmd.OutOrStdout(), s.done)
	}
	return cmd
}

type setup struct {
	cmd  *cobra.Command
	out  io.Writer
	home string
	yes  bool
	// policyDir is that of --policy.
	policyDir string
	// mayApprove holds for the owner at a terminal, and for --yes in a new home.
	mayApprove bool
	done       setupReport
}

// setupReport is what --json prints.
type setupReport struct {
	Home       string                `json:"home"`
	Guards     []string              `json:"guards"`
	Assistants []hooksettings.Change `json:"assistants"`
	Policy     *client.Policy        `json:"policy,omitempty"`
	Line       string                `json:"line"`
	Verdict    client.Verdict        `json:"verdict"`
}

func (s *setup) run(ctx context.Context) error {
	s.done = setupReport{Home: s.home, Guards: plugins.DefaultGuards(), Assistants: []hooksettings.Change{}}
	isNew := launch.IsNew(s.home)
	s.mayApprove = cmdio.IsTerminal(s.cmd.InOrStdin()) || s.yes && isNew
	if isNew && !s.mayApprove {
		return abi.Errorf(abi.PermissionDenied, "setup asks the owner, and standard input is not a terminal").Next("run it in a terminal, or in CI with --yes")
	}
	workspace, err := s.findPolicy(ctx)
	if err != nil {
		return err
	}
	// A settings file that cannot be changed is found before anything is done.
	found := namedAssistants(s.cmd, hooksettings.Assistant.SeemsPresent)
	if _, _, err := s.prepareHooks(found); err != nil {
		return err
	}
	owner, err := s.startHost(ctx)
	if err != nil {
		return err
	}
	defer owner.Close()
	// The guards come before the hooks, so that no assistant looks guarded and is not.
	if err := s.installGuards(ctx, owner); err != nil {
		return err
	}
	if err := s.connect(ctx, found); err != nil {
		return err
	}
	if err := s.trustPolicy(ctx, owner, workspace); err != nil {
		return err
	}
	return s.showDenial(ctx, owner)
}

func (s *setup) startHost(ctx context.Context) (*client.Client, error) {
	if err := makeHome(client.Socket(s.home)); err != nil {
		return nil, err
	}
	owner, status, err := s.reachHost(ctx)
	if err == nil && status.Detached && status.Version != program.Version() {
		err = errors.Join(stopHost(ctx, owner), owner.Close())
		if err == nil {
			owner, status, err = s.reachHost(ctx)
		}
	}
	if err != nil {
		return nil, err
	}
	if status.Version != program.Version() {
		_ = owner.Close()
		return nil, fmt.Errorf("the running host is patchbay %s, and this is %s; stop it with kill %d, and run setup again",
			text.Line(status.Version), program.Version(), status.PID)
	}
	fmt.Fprintf(s.out, "The host is running, in %s.\n", text.Line(s.home))
	return owner, nil
}

func (s *setup) reachHost(ctx context.Context) (*client.Client, client.HostStatusOutput, error) {
	starting, cancel := context.WithTimeout(ctx, program.Catalogue().Bounds().LoadWait)
	defer cancel()
	c, err := launch.Connect(starting, client.Socket(s.home))
	if err != nil {
		return nil, client.HostStatusOutput{}, err
	}
	defer c.Close()
	status, err := c.HostStatus(ctx)
	if err != nil {
		return nil, status, err
	}
	owner, err := hostconn.DialUnattendedOwner(s.cmd)
	return owner, status, err
}

func (s *setup) prepareHooks(found []hooksettings.Assistant) (command hooksettings.Command, changes []hooksettings.Change, err error) {
	command, err = hookCommand(false)
	if err != nil {
		return command, nil, err
	}
	changes, err = prepareInstalls(s.cmd, found, command)
	return command, changes, err
}

// connect reads the settings again, since the owner may have taken a while to approve.
func (s *setup) connect(ctx context.Context, found []hooksettings.Assistant) error {
	if len(found) == 0 {
		fmt.Fprintf(s.cmd.ErrOrStderr(), "No assistant is guarded yet, since none was found. Run setup again once you have installed %s.\n",
			assistants.Listed("", assistants.Labels(), "or"))
		return nil
	}
	command, changes, err := s.prepareHooks(found)
	if err != nil {
		return err
	}
	for i, change := range changes {
		if err := change.Save(); err != nil {
			return err
		}
		fmt.Fprintf(s.out, "%s: %s\n", found[i].Label, describeInstall(change))
	}
	s.done.Assistants = changes
	adviseAfterInstall(s.cmd, reportHooks(ctx, found, command), false)
	return nil
}

// showDenial really asks the guards, so that setup fails if they would not deny.
func (s *setup) showDenial(ctx context.Context, owner *client.Client) error {
	const line = "git reset --hard"
	explained, err := owner.GuardExplain(ctx, client.GuardExplainInput{Line: line, Cwd: config.Workspace(s.home)})
	if err != nil {
		return err
	}
	v := explained.Verdict
	if v.Decision != "deny" || len(v.Skipped) > 0 && v.Skipped[0].Plugin == v.Plugin {
		return fmt.Errorf("the guards do not work: %s", whyNoDenial(line, v))
	}
	s.done.Line, s.done.Verdict = line, v
	fmt.Fprintf(s.out, "\nAn assistant that tries %s is now denied, and told:\n  patchbay (%s): %s\n", line, text.Line(v.Plugin), text.Line(v.Reason))
	return nil
}

func whyNoDenial(line string, v client.Verdict) string {
	if len(v.Skipped) > 0 {
		return text.Line(v.Skipped[0].Plugin + " failed: " + v.Skipped[0].Error)
	}
	return fmt.Sprintf("%s would run; see in patchbay status that safe-shell is enabled and has its hook", line)
}
