package cli

import (
	"context"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/patchbay-host/patchbay/board"
	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/author/rehearsal"
	"github.com/spf13/cobra"
)

// demoScripts are examples/demo in JavaScript, which needs no building.
//
//go:embed demoscripts
var demoScripts embed.FS

// Other files append to these in init.
var (
	// demoScenes play after the first, in order, on the same host.
	demoScenes []func(context.Context, *demo) error
	// demoFeatures add flags to the demo, and parts to its host.
	demoFeatures []func() feature
)

// demoPlugins are in turn order. The spinner comes before the signature, to
// show that a healthy plugin is still heard after one that hangs.
var demoPlugins = []string{"dispatcher", "brevity", "spinner", "signature"}

// demo is what a scene plays on.
type demo struct {
	*rehearsal.Rehearsal
	// narration says what is about to happen, and out shows what did. With
	// --json, out discards, and the host's report is printed at the end.
	narration, out io.Writer
	examples       string
}

func newDemo() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch a click become a job that four plugins work on, one of which hangs",
		Args:  cobra.NoArgs,
	}
	asJSON, features := jsonFlag(cmd), withFeatures(cmd, demoFeatures)
	dir := cmd.Flags().String("examples", "", "take the four plugins from this `DIR`, such as examples/demo, and not the built-in scripts")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx := cmd.Context()
		r, err := rehearse(ctx, "", features...)
		if err != nil {
			return err
		}
		defer r.Close()
		d := &demo{r, cmd.ErrOrStderr(), cmd.OutOrStdout(), *dir}
		if *asJSON {
			d.out = io.Discard
		}
		err = playClick(ctx, d)
		for _, play := range demoScenes {
			if err == nil {
				err = play(ctx, d)
			}
		}
		if err != nil || !*asJSON {
			return err
		}
		report, err := r.Report(ctx)
		if err != nil {
			return err
		}
		return printJSON(cmd.OutOrStdout(), report)
	}
	return cmd
}

// load starts the plugin in folder with all that it asks for, and says so.
func (d *demo) load(ctx context.Context, folder fs.FS, settings map[string]string) error {
	packages, err := d.Host.Prepare(ctx, folder)
	if err != nil {
		return err
	}
	if _, err := d.Start(packages, func(*host.Package) host.Options { return host.Options{Settings: settings} }); err != nil {
		return err
	}
	_, err = fmt.Fprintf(d.narration, "Loaded %s: %s\n", packages[0].Manifest.ID, indented(packages[0].Manifest.Description, "  "))
	return err
}

func (d *demo) loadNamed(ctx context.Context, name string) error {
	if d.examples == "" {
		folder, _ := fs.Sub(demoScripts, "demoscripts/"+name) // the name is valid
		return d.load(ctx, folder, nil)
	}
	path := filepath.Join(d.examples, name)
	folder, closeFolder, err := openPlugin(path)
	if err == nil {
		defer closeFolder()
		err = locate(path, d.load(ctx, folder, nil))
	}
	if err != nil {
		return fmt.Errorf("%w\nrun make demo in a checkout, which builds the examples first", err)
	}
	return nil
}

func playClick(ctx context.Context, d *demo) error {
	for _, name := range demoPlugins {
		if err := d.loadNamed(ctx, name); err != nil {
			return err
		}
	}
	fmt.Fprint(d.narration, "\nThe virtual board raises boot.click.\n\n")
	if err := d.Board.Raise(ctx, board.Event{Name: "boot.click"}, 0); err != nil {
		return err
	}
	if err := d.Registry.Settle(ctx); err != nil {
		return err
	}
	report, err := d.Report(ctx)
	report.Hooks, report.Logs = nil, nil // the job's trace tells the story
	printReport(d.out, report)
	return err
}
