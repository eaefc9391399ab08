package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/board"
	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/author/rehearsal"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/spf13/cobra"
)

// settleLimit bounds each wait of a try, since a plugin can stay busy for ever.
const settleLimit = time.Minute

// trial is one run of the try command.
type trial struct {
	turn, agent, call, input string
	events, settings         []string
	wait                     time.Duration

	cmd    *cobra.Command
	host   *rehearsal.Rehearsal
	result *callResult
	failed bool
}

// callResult is the outcome of --call.
type callResult struct {
	Operation string            `json:"operation"`
	Output    json.RawMessage   `json:"output,omitempty"`
	Events    []json.RawMessage `json:"events,omitempty"`
	Error     *abi.Error        `json:"error,omitempty"`
}

func newTry() *cobra.Command {
	t := &trial{}
	t.cmd = &cobra.Command{
		Use:   "try PLUGIN...",
		Short: "Run plugins once on a throwaway host, and show what they did",
		Long: `Load the plugins in order, with a virtual board and the echo assistant. Then run the turn,
raise the events, make the call, and wait for the jobs that all this confirms.

Exits 0 even if hooks or the call fail, and 1 if a plugin does not load.`,
		Example: `  patchbay try ./redactor --turn "my key is sk-123"
  patchbay try ./standup --event boot.click --set hour=10 --json`,
		Args: cobra.MinimumNArgs(1),
	}
	flags, asJSON := t.cmd.Flags(), jsonFlag(t.cmd)
	flags.StringVar(&t.turn, "turn", "", "run a turn with this `TEXT`")
	flags.StringVar(&t.agent, "agent", "", "the `ID` under which echo answers")
	flags.StringArrayVar(&t.events, "event", nil, "raise this board event `NAME`; may be repeated")
	flags.StringVar(&t.call, "call", "", "call this operation `OP`, or plugin.id/OP")
	flags.StringVar(&t.input, "input", "{}", "the call's input, as `JSON`")
	flags.DurationVar(&t.wait, "wait", 0, "keep running this long at the end, for timers and streams")
	flags.StringArrayVar(&t.settings, "set", nil, "give a setting as `KEY=VALUE` to the plugins that have it; may be repeated")
	t.cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		report, err := t.run(cmd.Context(), paths)
		if err != nil {
			return err
		}
		if *asJSON {
			err = printJSON(cmd.OutOrStdout(), struct {
				rehearsal.Report
				Call *callResult `json:"call,omitempty"`
			}{report, t.result})
		} else {
			printReport(cmd.OutOrStdout(), report)
			t.printResult()
		}
		if err == nil && t.failed {
			return exitError{code: exitFailure}
		}
		return err
	}
	return t.cmd
}

func (t *trial) run(ctx context.Context, paths []string) (report rehearsal.Report, err error) {
	settings, err := t.checkFlags()
	if err != nil {
		return report, err
	}
	if t.host, err = rehearse(ctx, t.agent); err != nil {
		return report, err
	}
	defer t.host.Close()
	for _, step := range []func(context.Context) error{
		func(ctx context.Context) error { return t.load(ctx, paths, settings) },
		t.runTurn, t.raiseEvents, t.callAndWait,
	} {
		if err := errors.Join(step(ctx), t.settle(ctx)); err != nil {
			return report, err
		}
	}
	return t.host.Report(ctx)
}

func (t *trial) checkFlags() (map[string]string, error) {
	for _, name := range t.events {
		if program.Catalogue().Event(name) == nil {
			var valid []string
			for _, event := range program.Catalogue().Events {
				valid = append(valid, event.Name)
			}
			return nil, usagef("--event: unknown event %q; did you mean %q?", name, text.Nearest(name, valid))
		}
	}
	if t.cmd.Flags().Changed("input") && t.call == "" {
		return nil, usagef("--input has no use without --call; add that")
	}
	if err := json.Unmarshal([]byte(t.input), new(json.RawMessage)); err != nil {
		return nil, usagef("--input is not JSON: %v", err)
	}
	return parseSettings(t.settings)
}

func parseSettings(assignments []string) (map[string]string, error) {
	settings := map[string]string{}
	for _, setting := range assignments {
		key, value, ok := strings.Cut(setting, "=")
		if !ok {
			return nil, usagef("--set %s has no value; write KEY=VALUE", setting)
		}
		settings[key] = value
	}
	return settings, nil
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
	for _, path := range paths {
		packages, err := prepare(ctx, t.host.Host, path)
		if err == nil {
			_, err = t.host.Start(packages, own)
			err = locate(path, err)
		}
		if err != nil {
			t.failed = true
			warn(t.cmd, err)
		}
	}
	if len(unused) > 0 && !t.failed {
		return usagef("--set: no plugin here has the setting %q; see \"settings\" in plugin.json", slices.Min(slices.Collect(maps.Keys(unused))))
	}
	return nil
}

func (t *trial) settle(ctx context.Context) error {
	limited, cancel := context.WithTimeout(ctx, settleLimit)
	defer cancel()
	if t.host.Registry.Settle(limited) != nil && ctx.Err() == nil {
		warn(t.cmd, fmt.Errorf("the plugins are still busy after %s; going on without them", settleLimit))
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
	for _, name := range t.events {
		err := t.host.Board.Raise(ctx, board.Event{Name: name}, 0)
		if abi.CodeOf(err) == abi.RateLimited {
			pause(ctx, time.Second)
			err = t.host.Board.Raise(ctx, board.Event{Name: name}, 0)
		}
		if err != nil {
			warn(t.cmd, err)
		}
		if err := t.settle(ctx); err != nil {
			return err
		}
	}
	return nil
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

func (t *trial) callAndWait(ctx context.Context) error {
	if t.call == "" {
		pause(ctx, t.wait)
		return nil
	}
	request, kind := t.host.Resolve(t.call, json.RawMessage(t.input))
	t.result = &callResult{Operation: request.Name()}
	if kind != manifests.Stream {
		result, err := t.host.Registry.Invoke(ctx, registry.TheOwner, request)
		t.result.Output, t.result.Error = result.JSON, abi.AsError(err)
		pause(ctx, t.wait)
		return nil
	}
	// A stream is read until it ends, or for as long as the run waits.
	listening, cancel := context.WithTimeout(ctx, cmp.Or(t.wait, program.Catalogue().Bounds().OperationTimeout))
	defer cancel()
	err := t.host.Registry.Subscribe(listening, registry.TheOwner, request, func(value json.RawMessage) error {
		t.result.Events = append(t.result.Events, value)
		return nil
	})
	if listening.Err() == nil {
		t.result.Error = abi.AsError(err)
	}
	return nil
}

func (t *trial) printResult() {
	if t.result == nil {
		return
	}
	out := t.cmd.OutOrStdout()
	fmt.Fprintf(out, "Call %s\n", text.Line(t.result.Operation))
	for _, value := range append(t.result.Events, t.result.Output) {
		if value != nil {
			fmt.Fprintf(out, "  %s\n", indented(string(value), "  "))
		}
	}
	if t.result.Error != nil {
		fmt.Fprintf(out, "  %s\n", indented(t.result.Error.Error(), "  "))
	}
}
