package cli

import (
	"fmt"
	"path/filepath"

	"github.com/patchbay-host/patchbay/board"
	"github.com/patchbay-host/patchbay/host"
	"github.com/spf13/cobra"
)

// demoPlugins are in turn order. The spinner comes before the signature, to
// show that a healthy plugin is still heard after one that hangs.
var demoPlugins = []string{"dispatcher", "brevity", "spinner", "signature"}

func newDemo() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch a click become a job that four plugins work on, one of which hangs",
		Args:  cobra.NoArgs,
	}
	asJSON := jsonFlag(cmd)
	dir := cmd.Flags().String("examples", filepath.Join("examples", "demo"), "the `DIR` that holds the demo's plugins")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx := cmd.Context()
		r, err := rehearse(ctx, "")
		if err != nil {
			return err
		}
		defer r.Close()
		for _, name := range demoPlugins {
			packages, err := prepare(ctx, r.Host, filepath.Join(*dir, name))
			if err != nil {
				return fmt.Errorf("%w\nrun make demo in a checkout, which builds the examples first", err)
			}
			if _, err := r.Start(packages, func(*host.Package) host.Options { return host.Options{} }); err != nil {
				return err
			}
			fmt.Fprintf(cmd.ErrOrStderr(), "Loaded %s: %s\n", name, packages[0].Manifest.Description)
		}
		fmt.Fprint(cmd.ErrOrStderr(), "\nThe virtual board raises boot.click.\n\n")
		if err := r.Board.Raise(ctx, board.Event{Name: "boot.click"}, 0); err != nil {
			return err
		}
		if err := r.Registry.Settle(ctx); err != nil {
			return err
		}
		report, err := r.Report(ctx)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), report)
		}
		report.Hooks, report.Logs = nil, nil // the job's trace tells the story
		printReport(cmd.OutOrStdout(), report)
		return nil
	}
	return cmd
}
