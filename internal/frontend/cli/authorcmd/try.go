package authorcmd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/board"
	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/author/rehearsal"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/spf13/cobra"
)

// trial is one run of the try command.
type trial struct {
	stage                rehearsalOptions
	turn, call, input    string
	tool, assistant      string
	prompts, shells      []string
	eventLines, settings []string
	wait                 time.Duration
	helpingOptions

	cmd  *cobra.Command
	host *rehearsal.Rehearsal
	// prepareFirst is begun while the host opens.
	prepareFirst func() ([]*host.Package, error)
	events       []board.Event
	result       *callResult
	toolCalls    []rehearsal.Call
	failed       bool
}

// Try is patchbay try.
func Try() *cobra.Command {
	t := &trial{}
	t.cmd = &cobra.Command{
		Use:   "try PLUGIN...",
		Short: "Run plugins once on a throwaway host, and show what they did",
		Long: `Load the plugins in order, with a virtual board and the echo assistant. Then show them the prompts,
shell lines and tool call, run the turn, raise the events, make the call, and wait for the jobs that
all this confirms. No shell line or tool is ever run; what each would do is worked out against the
real disk, from this folder.

Exits 0 even if hooks or the call fail, and 1 if a plugin does not load.`,
		Example: `  patchbay try ./redactor --turn "my key is sk-123"
  patchbay try builtin:safe-shell --shell "git reset --hard"
  patchbay try ./my-guard --assistant claude --tool Write --input '{"file_path": ".env", "content": ""}'
  patchbay try builtin:checks --shell "touch a.go" --returns "" --stop Done --command "test=1:FAIL"
  patchbay try ./standup --event boot.click --set hour=10 --json
  patchbay try ./deploy --event "key.press name=deploy"`,
		Args: cobra.MinimumNArgs(1),
	}
	asJSON := cmdio.JSONFlag(t.cmd)
	flags := t.cmd.Flags()
	flags.StringVar(&t.turn, "turn", "", "run a turn with this `TEXT`")
	flags.StringArrayVar(&t.prompts, "prompt", nil, "get the verdict on this `TEXT` as an assistant's prompt; may be repeated")
	flags.StringArrayVar(&t.shells, "shell", nil, "get the verdict on this `COMMAND`, without running it; may be repeated")
	flags.StringVar(&t.tool, "tool", "", "get the verdict on a call of the assistant's tool with this `NAME`, without running it")
	flags.StringVar(&t.assistant, "assistant", "", "the `NAME` of the assistant that the prompts, lines and tool call come from, such as claude")
	t.addHelpingFlags()
	t.stage.addFlags(t.cmd)
	flags.StringArrayVar(&t.eventLines, "event", nil, "raise this board event `NAME`, or \"NAME KEY=VALUE...\"; may be repeated")
	flags.StringVar(&t.call, "call", "", "call this operation `OP`, or plugin.id/OP")
	flags.StringVar(&t.input, "input", "{}", "the input of --call or --tool, as `JSON`")
	flags.DurationVar(&t.wait, "wait", 0, "keep running this long at the end, for timers and streams")
	flags.StringArrayVar(&t.settings, "set", nil, "give a setting as `KEY=VALUE` to the plugins that have it; may be repeated")
	t.cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		debug.SetGCPercent(400) // or a run this short spends a tenth of its time collecting
		report, err := t.run(cmd.Context(), paths)
		if err != nil {
			return err
		}
		if *asJSON {
			err = cmdio.PrintJSON(cmd.OutOrStdout(), struct {
				rehearsal.Report
				Call      *callResult      `json:"call,omitempty"`
				ToolCalls []rehearsal.Call `json:"toolCalls,omitempty"`
				Runs      []rehearsal.Run  `json:"runs,omitempty"`
			}{report, t.result, t.toolCalls, t.runs})
		} else {
			printReport(cmd.OutOrStdout(), report)
			t.printRuns(cmd.OutOrStdout())
			t.printResult()
			t.printEffects(cmd.OutOrStdout())
		}
		if err == nil && t.failed {
			return cmdio.ExitError{Code: cmdio.ExitFailure}
		}
		return err
	}
	return t.cmd
}

func (t *trial) run(ctx context.Context, paths []string) (report rehearsal.Report, err error) {
	c, err := catalogueOf(t.cmd)
	if err != nil {
		return report, err
	}
	settings, err := t.checkFlags(c.Catalogue)
	if err != nil {
		return report, err
	}
	t.stage.onHost = func(h *host.Host) {
		t.prepareFirst = sync.OnceValues(func() ([]*host.Package, error) { return prepare(ctx, h, paths[0]) })
		go t.prepareFirst() //nolint:errcheck // load asks again
	}
	t.host, err = openRehearsal(ctx, c.Catalogue, t.stage)
	if err != nil {
		return report, err
	}
	defer t.host.Close()
	load := func(ctx context.Context) error { return t.load(ctx, paths, settings) }
	for _, step := range []func(context.Context) error{load, t.getVerdicts, t.runTurn, t.raiseEvents, t.callAndWait} {
		if err := errors.Join(step(ctx), t.settle(ctx)); err != nil {
			return report, err
		}
	}
	return t.host.Report(ctx)
}

func (t *trial) checkFlags(c *manifests.Catalogue) (map[string]string, error) {
	for _, line := range t.eventLines {
		event, err := parseEvent(c, line)
		if err != nil {
			return nil, cmdio.Usagef("--event: %v", err)
		}
		t.events = append(t.events, event)
	}
	switch hasInput := t.cmd.Flags().Changed("input"); {
	case hasInput && t.call == "" && t.tool == "":
		return nil, cmdio.Usagef("--input has no use without --call or --tool; add one")
	case hasInput && t.call != "" && t.tool != "":
		return nil, cmdio.Usagef("--input cannot be for both --call and --tool; try one at a time")
	case t.assistant != "" && t.tool == "" && len(t.prompts)+len(t.shells) == 0 && !t.hasHelpingEvent():
		return nil, cmdio.Usagef("--assistant has no use without --prompt, --shell or --tool; for a turn, use --agent")
	}
	if err := json.Unmarshal([]byte(t.input), new(json.RawMessage)); err != nil {
		return nil, cmdio.Usagef("--input is not JSON: %v", err)
	}
	if t.tool != "" && !manifests.IsObject([]byte(t.input)) {
		return nil, cmdio.Usagef(`--input of a tool is a JSON object, such as {"file_path": "a.txt"}`)
	}
	if err := t.checkHelpingFlags(); err != nil {
		return nil, err
	}
	return parseSettings(t.settings)
}

// load goes on past a plugin that fails, so that one run shows every problem.
func (t *trial) load(ctx context.Context, paths []string, settings map[string]string) error {
	unused := maps.Clone(settings)
	own := func(pkg *host.Package) host.Options {
		options := host.Options{Settings: map[string]string{}}
		for _, s := range pkg.Manifest.Settings {
			if value, given := settings[s.Key]; given {
				options.Settings[s.Key] = value
				delete(unused, s.Key)
			}
		}
		return options
	}
	for i, path := range paths {
		packages, err := t.prepareFirst()
		if i > 0 {
			packages, err = prepare(ctx, t.host.Host, path)
		}
		if err == nil {
			_, err = t.host.Start(packages, own)
			err = locate(path, err)
		}
		if err != nil {
			t.failed = true
			cmdio.Warn(t.cmd, err)
		}
	}
	if len(unused) > 0 && !t.failed {
		return cmdio.Usagef("--set: no plugin here has the setting %q; see \"settings\" in plugin.json", slices.Min(slices.Collect(maps.Keys(unused))))
	}
	return nil
}

func (t *trial) settle(ctx context.Context) error {
	limited, cancel := context.WithTimeout(ctx, settleLimit)
	defer cancel()
	if t.host.Registry.Settle(limited) != nil && ctx.Err() == nil {
		cmdio.Warn(t.cmd, fmt.Errorf("the plugins are still busy after %s; going on without them", settleLimit))
	}
	return ctx.Err()
}

func (t *trial) runTurn(ctx context.Context) error {
	if !t.cmd.Flags().Changed("turn") {
		return nil
	}
	_, err := t.host.RunTurn(ctx, t.turn, "")
	return err
}

// raiseEvents keeps to a board's rate, so that no event of a long list is refused.
func (t *trial) raiseEvents(ctx context.Context) error {
	for _, event := range t.events {
		err := t.host.Board.Raise(ctx, event, 0)
		if abi.CodeOf(err) == abi.RateLimited {
			pause(ctx, time.Second)
			err = t.host.Board.Raise(ctx, event, 0)
		}
		if err != nil {
			cmdio.Warn(t.cmd, err)
		}
		if err := t.settle(ctx); err != nil {
			return err
		}
	}
	return nil
}
