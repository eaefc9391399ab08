package clientcmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/assistants"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// explanation is what explain prints.
type explanation struct {
	client.GuardExplainOutput
	// HostRunning is false if no guard could be asked.
	HostRunning bool   `json:"hostRunning"`
	Lift        string `json:"lift,omitempty"`
}

// Explain is patchbay explain.
func Explain() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain LINE",
		Short: "Show what a shell line would do in this folder, and what the guards make of it",
		Long: `Show which files a shell line would read, write and delete in this folder, each guard's answer, and
what would lift an objection. The line is not run, and nothing is recorded. Quote it, so that your
own shell leaves it alone.

Exits 0 whatever the verdict.`,
		Example: `  patchbay explain 'git reset --hard'
  patchbay explain 'rm -rf build/*' --json`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || strings.TrimSpace(args[0]) == "" {
				return cmdio.Usagef("explain takes one line; quote it, as in patchbay explain 'rm -rf build'")
			}
			return nil
		},
	}
	hostconn.SocketFlag(cmd)
	asJSON := cmdio.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		e, err := explain(cmd, args[0])
		if err != nil {
			return err
		}
		if *asJSON {
			return cmdio.PrintJSON(cmd.OutOrStdout(), e)
		}
		e.print(cmd.OutOrStdout())
		for _, warning := range e.Warnings {
			fmt.Fprintln(cmd.OutOrStdout(), "Warning: "+text.Line(warning))
		}
		return nil
	}
	return cmd
}

func explain(cmd *cobra.Command, line string) (explanation, error) {
	cwd, err := os.Getwd()
	if err != nil {
		return explanation{}, err
	}
	input := client.GuardExplainInput{Line: line, Cwd: cwd, Variables: assistants.PlaceVariables(os.Getenv)}
	c, err := hostconn.DialClient(cmd)
	if errors.Is(err, hostconn.ErrNoHost) {
		output, err := explainWithoutHost(cmd.Context(), input)
		return explanation{GuardExplainOutput: output}, err
	}
	if err != nil {
		return explanation{}, err
	}
	defer c.Close()
	output, err := c.GuardExplain(cmd.Context(), input)
	return explanation{output, true, whatLifts(output)}, err
}

// explainWithoutHost asks a throwaway host that has no plugins.
func explainWithoutHost(ctx context.Context, input client.GuardExplainInput) (client.GuardExplainOutput, error) {
	s, err := station.Open(ctx, station.Config{Catalogue: program.Catalogue()})
	if err != nil {
		return client.GuardExplainOutput{}, err
	}
	defer s.Close()
	return registry.Ask[client.GuardExplainOutput](ctx, s.Registry, registry.TheOwner, "guard.explain", input)
}

// whatLifts has a line for each way, and is "" if nothing objects.
func whatLifts(e client.GuardExplainOutput) string {
	if len(e.Objections) == 0 {
		return ""
	}
	ways := []string{"The owner can lift it once, with patchbay allow after it has been stopped."}
	if e.Verdict.Decision == pipeline.Ask {
		ways[0] = "The owner's yes lifts it for one call: in the assistant's own prompt if it has one, or else in patchbay approvals."
	}
	for _, o := range e.Objections {
		rule := cmdio.RuleName(o.Plugin, o.Rule)
		switch {
		case o.Failed:
			ways = append(ways, "For a while: patchbay pause "+o.Plugin+" --for 10m")
		case o.Rule == "":
			ways = append(ways, "For good, as "+o.Plugin+" names no rule: patchbay allow --always after it has been stopped")
		case e.Outside != "":
			ways = append(ways, "For good, as it reaches "+text.Visible(e.Outside)+": patchbay allow --rule "+rule+" with --path DIR or --everywhere")
		default:
			ways = append(ways, "For good, in this workspace: patchbay allow --rule "+rule)
		}
	}
	return strings.Join(ways, "\n")
}

func (e explanation) print(w io.Writer) {
	cmdio.PrintEffects(w, e.Tool, e.Session.Workspace)
	fmt.Fprintln(w)
	switch {
	case !e.HostRunning:
		fmt.Fprintln(w, "No guard was asked, since no host is running; start one with patchbay serve.")
		return
	case len(e.Runs)+len(e.Asleep)+len(e.Exceptions) == 0:
		fmt.Fprintln(w, "No guard was asked, since none is enabled; try patchbay install builtin:safe-shell.")
		return
	}
	var guards []string
	for _, run := range e.Runs {
		guards = append(guards, run.Plugin+"\t"+text.Line(e.describeAnswer(run)))
	}
	for _, plugin := range e.Asleep {
		guards = append(guards, plugin+"\tno objection: it is not woken for such a call")
	}
	cmdio.PrintSection(w, "Guards", guards, func(line string) string { return line })
	if len(e.Objections) > 1 {
		cmdio.PrintSection(w, "Objections", e.Objections, cmdio.DescribeObjection)
	}
	cmdio.PrintExceptions(w, "Exceptions and pauses that apply", e.Exceptions)
	fmt.Fprintln(w)
	if e.Verdict.Command != "" {
		fmt.Fprintln(w, "It would be changed to:", text.Visible(e.Verdict.Command))
	}
	if e.Verdict.Decision == pipeline.None {
		fmt.Fprintln(w, "No verdict, so the assistant's own rules decide.")
	} else {
		fmt.Fprintf(w, "Verdict: %s, by %s\n", e.Verdict.Decision, cmdio.RuleName(e.Verdict.Plugin, e.Verdict.Rule))
	}
	if e.Lift != "" {
		fmt.Fprintln(w, e.Lift)
	}
}

func (e explanation) describeAnswer(run client.HookRun) string {
	excepted := slices.IndexFunc(e.Excepted, func(o client.CallObjection) bool { return o.Plugin == run.Plugin })
	cause, _, _ := strings.Cut(run.Error, "\n") // the rest is a stack trace
	switch outcome := registry.Outcome(run.Outcome); {
	case run.Decision != "":
		return cmdio.WithReason(run.Decision, run.Reason)
	case excepted >= 0:
		return "an exception removes its " + cmdio.DescribeObjection(e.Excepted[excepted])
	case outcome == registry.OK:
		return "no objection"
	case outcome == registry.Rewrote:
		return "changes the line"
	case outcome == registry.Skipped:
		return cmdio.WithReason("not asked", cause)
	}
	return cmdio.WithReason("failed", cause)
}
