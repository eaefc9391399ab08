package authorcmd

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/patchbay-host/patchbay/internal/author/rehearsal"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// helpingOptions are try's for the hooks that help an assistant.
type helpingOptions struct {
	start, returns, stop string
	commandLines         []string
	commands             map[string]rehearsal.PolicyCommand
	runs                 []rehearsal.Run
}

func (t *trial) addHelpingFlags() {
	flags := t.cmd.Flags()
	flags.StringVar(&t.start, "start", "", "start the session first, from this `SOURCE`: startup, resume or compact")
	flags.StringVar(&t.returns, "returns", "", "also show the plugins this `TEXT` as the result of each --shell and --tool")
	flags.StringVar(&t.stop, "stop", "", "then end the turn with this `ANSWER`")
	flags.StringArrayVar(&t.commandLines, "command", nil,
		"make up a command of the policy, as `NAME=CODE[:OUTPUT]`, with \"NAME {paths}\" for one that takes paths; may be repeated")
}

func (t *trial) checkHelpingFlags() error {
	switch {
	case t.start != "" && !slices.Contains(rehearsal.Sources, t.start):
		return cmdio.Usagef("--start takes %s, and not %.80q", strings.Join(rehearsal.Sources, ", "), t.start)
	case t.cmd.Flags().Changed("returns") && t.tool == "" && len(t.shells) == 0:
		return cmdio.Usagef("--returns has no use without --shell or --tool; add one")
	}
	t.commands = map[string]rehearsal.PolicyCommand{}
	for _, line := range t.commandLines {
		name, outcome, _ := strings.Cut(line, "=")
		code, output, _ := strings.Cut(outcome, ":")
		exitCode, err := strconv.ParseUint(code, 10, 8)
		words := strings.Fields(name)
		if err != nil || len(words) == 0 {
			return cmdio.Usagef(`--command %.80q is not NAME=CODE[:OUTPUT]; write one such as test=0 or "lint %s=1:no semicolon"`, line, pipeline.PathsWord)
		}
		t.commands[words[0]] = rehearsal.PolicyCommand{Run: words, ExitCode: int64(exitCode), Output: output}
	}
	return nil
}

func (t *trial) hasHelpingEvent() bool { return t.start != "" || t.cmd.Flags().Changed("stop") }

func (t *trial) tryStart(ctx context.Context) error {
	t.host.GiveCommands(t.commands)
	if t.start == "" {
		return nil
	}
	return t.host.TryEvent(ctx, station.StartEvent(t.host.Session(), t.start))
}

func (t *trial) tryResult(ctx context.Context, tool client.ToolRequest) error {
	if !t.cmd.Flags().Changed("returns") {
		return nil
	}
	return t.host.TryEvent(ctx, rehearsal.ResultEvent(t.host.Session(), tool, t.returns))
}

func (t *trial) tryStop(ctx context.Context) (err error) {
	if t.cmd.Flags().Changed("stop") {
		err = t.host.TryEvent(ctx, station.StopEvent(t.host.Session(), t.stop))
	}
	t.runs = t.host.TakeRuns()
	return err
}

func (t *trial) printRuns(w io.Writer) {
	cmdio.PrintSection(w, "Would run", t.runs, func(run rehearsal.Run) string { return text.Visible(fmt.Sprintf("%q", run.Argv)) })
}
