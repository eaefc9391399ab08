package ownercmd

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// Allow is patchbay allow.
func Allow() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "allow [CALL]",
		Short: "Let a stopped call through, once or always, or make an exception to a rule",
		Long: `Let a prompt or a tool call that a guard has stopped through when it comes again: that same call,
once, within ten minutes. CALL is the id that the stop and patchbay activity show. Without it, the
last stop is meant.

--always shows what a lasting exception would cover, and asks. --rule makes one with no call, for
calls that stay within this workspace. patchbay exceptions lists them all.`,
		Example: `  patchbay allow
  patchbay allow --always
  patchbay allow --rule my-guard/migrations --path db --for 1h`,
		Args: cobra.MaximumNArgs(1),
	}
	always := cmd.Flags().Bool("always", false, "from now on, and not only once")
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask")
	var rule ruleFlags
	cmd.Flags().StringVar(&rule.name, "rule", "", "make an exception to this `PLUGIN/RULE`")
	cmd.Flags().StringVar(&rule.path, "path", "", "with --rule: in this `DIR`, in place of this workspace")
	cmd.Flags().DurationVar(&rule.length, "for", 0, "with --rule: only so long, such as 1h")
	cmd.Flags().BoolVar(&rule.everywhere, "everywhere", false, "with --rule: in any folder")
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		given := cmd.Flags().Changed
		switch {
		case given("rule") && len(args) > 0:
			return cmdio.Usagef("give a call or --rule, not both")
		case given("rule"):
			return allowRule(cmd, c, rule)
		case given("path") || given("for") || given("everywhere"):
			return cmdio.Usagef("--path, --for and --everywhere go with --rule PLUGIN/RULE")
		}
		return allowCall(cmd, c, cmdio.Argument(args, 0), *always, *yes)
	})
}

// allowCall sends back what it was shown, so that a newer stop cannot take this one's place.
func allowCall(cmd *cobra.Command, c *client.Client, call string, always, yes bool) error {
	preview, err := c.ExceptionsPreview(cmd.Context(), client.ExceptionsPreviewInput{Call: call, Always: &always})
	if err != nil {
		return err
	}
	input := client.ExceptionsAllowInput{Call: preview.Call.Call, Always: &always}
	for _, e := range preview.Exceptions {
		input.Covers = append(input.Covers, e.Covers)
	}
	if always {
		if err := confirmAlways(cmd, preview, yes); err != nil {
			return err
		}
	}
	return hostconn.ShowAnswer(cmd, c, "exceptions.allow", input, func(done client.ExceptionsAllowOutput) {
		if always {
			printAlways(cmd.OutOrStdout(), done)
		} else {
			printOnce(cmd.OutOrStdout(), done)
		}
	})
}

func printStop(w io.Writer, stop client.ActivityCall) {
	fmt.Fprintf(w, "Call %s, of %s in %s, stopped at %s\n  %s\n",
		stop.Call, text.Visible(stop.Assistant), text.Visible(stop.Cwd), cmdio.LocalTime(stop.At), text.Visible(describeSubject(stop)))
	for _, o := range stop.Objections {
		fmt.Fprintln(w, "  | "+cmdio.DescribeObjection(o))
	}
}

func confirmAlways(cmd *cobra.Command, preview client.ExceptionsPreviewOutput, yes bool) error {
	w := cmd.ErrOrStderr()
	printStop(w, preview.Call)
	cmdio.PrintSection(w, "From now on, until you remove it:", preview.Exceptions, func(e client.Exception) string { return text.Visible(e.Covers) })
	if yes {
		return nil
	}
	agreed, err := cmdio.Confirm(cmd.Context(), cmd, "Always allow that?")
	if err == nil && !agreed {
		return errors.New("nothing was allowed")
	}
	return err
}

func printOnce(w io.Writer, done client.ExceptionsAllowOutput) {
	printStop(w, done.Call)
	e := done.Exceptions[0]
	fmt.Fprintf(w, "Allowed once, %s: %s will not stop it.\n", cmdio.Lasts(e), cmdio.RuleName(e.Plugin, e.Rule))
	for _, o := range done.Standing {
		fmt.Fprintln(w, "Still stands: "+cmdio.DescribeObjection(o))
	}
	if len(done.Standing) > 0 {
		fmt.Fprintf(w, "To lift the next as well, run patchbay allow %s again.\n", done.Call.Call)
	} else {
		fmt.Fprintln(w, "Now have your assistant try it again, unchanged.")
	}
}

func printAlways(w io.Writer, done client.ExceptionsAllowOutput) {
	for _, e := range done.Exceptions {
		fmt.Fprintf(w, "Allowed always: %s. Take it back with patchbay exceptions remove %s\n", cmdio.RuleName(e.Plugin, e.Rule), e.ID)
	}
	if done.Request != "" {
		fmt.Fprintf(w, "Approved %s.\n", done.Request)
	}
}

type ruleFlags struct {
	name, path string
	length     time.Duration
	everywhere bool
}

func (f ruleFlags) input(cmd *cobra.Command) (in client.ExceptionsAddInput, err error) {
	in.Plugin, in.Rule, _ = strings.Cut(f.name, "/")
	if in.Plugin == "" || in.Rule == "" || strings.ContainsAny(in.Rule, "/* ") {
		return in, cmdio.Usagef("--rule takes PLUGIN/RULE, as patchbay explain and patchbay activity show them")
	}
	if cmd.Flags().Changed("for") {
		if f.length < time.Millisecond {
			return in, errNoLength
		}
		in.ForMs = new(f.length.Milliseconds())
	}
	switch hasPath := cmd.Flags().Changed("path"); {
	case f.everywhere && hasPath:
		err = cmdio.Usagef("give --path or --everywhere, not both")
	case f.everywhere:
		in.Everywhere = &f.everywhere
	case hasPath:
		in.Path, err = existingFolder(f.path)
	default:
		in.WorkspaceOf, err = os.Getwd()
	}
	return in, err
}

var errNoLength = cmdio.Usagef("--for takes a time to come, such as 10m or 1h")

func existingFolder(typed string) (string, error) {
	path, err := cmdio.LocalPath(typed)
	if info, statErr := os.Stat(path); err == nil && (typed == "" || statErr != nil || !info.IsDir()) {
		return "", fmt.Errorf("there is no folder %q", typed)
	}
	return path, err
}

func allowRule(cmd *cobra.Command, c *client.Client, flags ruleFlags) error {
	input, err := flags.input(cmd)
	if err != nil {
		return err
	}
	return hostconn.ShowAnswer(cmd, c, "exceptions.add", input, func(added client.ExceptionsAddOutput) {
		e := added.Exception
		fmt.Fprintf(cmd.OutOrStdout(), "Allowed %s: %s\nTake it back with patchbay exceptions remove %s\n", cmdio.Lasts(e), text.Visible(e.Covers), e.ID)
		if added.Warning != "" {
			cmdio.Warn(cmd, errors.New("warning: "+added.Warning))
		}
	})
}
