package authorcmd

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/patchbay-host/patchbay/board"
	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/author/rehearsal"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/console"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/patchbay-host/patchbay/mtp"
	"github.com/spf13/cobra"
)

// demoScripts are examples/demo in JavaScript, which needs no building.
//
//go:embed demoscripts
var demoScripts embed.FS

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

// Demo is patchbay demo.
func Demo() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch a guard deny a command, an undo, and a click become a job that four plugins work on",
		Args:  cobra.NoArgs,
	}
	examplesDir := cmd.Flags().String("examples", "", "take the four plugins from this `DIR`, such as examples/demo, and not the built-in scripts")
	withConsole := playgroundFlag(cmd)
	cmdio.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return runDemo(cmd, *examplesDir, *withConsole) }
	return cmd
}

func runDemo(cmd *cobra.Command, examplesDir string, withConsole bool) error {
	ctx := cmd.Context()
	device, err := newDemoDevice()
	if err != nil {
		return err
	}
	defer device.remove()
	r, err := openRehearsal(ctx, program.Catalogue(), rehearsalOptions{devices: []mtp.Bus{device}})
	if err != nil {
		return err
	}
	defer r.Close()
	var playground *console.Console
	if withConsole {
		playground, err = servePlayground(r)
		if err != nil {
			return err
		}
	}
	d := &demo{Rehearsal: r, narration: cmd.ErrOrStderr(), out: cmd.OutOrStdout(), examples: examplesDir}
	if cmdio.WantsJSON(cmd) {
		d.out = io.Discard
	}

	if err := d.playGuard(ctx); err != nil {
		return err
	}
	if err := d.playUndo(ctx); err != nil {
		return err
	}
	if err := d.playClick(ctx); err != nil {
		return err
	}
	if err := d.playTransfer(ctx, device); err != nil {
		return err
	}
	if withConsole {
		if err := d.handOver(cmd, playground); err != nil {
			return err
		}
	}

	if !cmdio.WantsJSON(cmd) {
		return nil
	}
	report, err := r.Report(ctx)
	if err != nil {
		return err
	}
	return cmdio.PrintJSON(cmd.OutOrStdout(), report)
}

// playClick is the scene in which a click becomes a job.
func (d *demo) playClick(ctx context.Context) error {
	fmt.Fprint(d.narration, "\nNext, a click becomes a job.\n\n")
	if err := d.loadDemoPlugins(ctx); err != nil {
		return err
	}
	if err := d.click(ctx); err != nil {
		return err
	}
	report, err := d.Report(ctx)
	if err != nil {
		return err
	}
	// The job's trace tells the story.
	report.Verdicts = nil
	report.Hooks = nil
	report.Logs = nil
	printReport(d.out, report)
	return nil
}

// handOver leaves the host to the person in the browser, until they interrupt.
func (d *demo) handOver(cmd *cobra.Command, playground *console.Console) error {
	fmt.Fprintln(d.narration)
	if err := d.unloadAll(); err != nil { // or each click would also send the folder
		return err
	}
	gestures, _ := fs.Sub(demoScripts, "demoscripts/gestures") // the name is valid
	if err := errors.Join(d.loadDemoPlugins(cmd.Context()), d.load(cmd.Context(), gestures, nil)); err != nil {
		return err
	}
	openPlayground(cmd, playground)
	fmt.Fprintln(d.narration, "Press Ctrl+C to stop.")
	<-cmd.Context().Done()
	return nil
}

// click presses the board's button, and waits for all that follows.
func (d *demo) click(ctx context.Context) error {
	fmt.Fprint(d.narration, "\nThe virtual board raises boot.click.\n\n")
	if err := d.Board.Raise(ctx, board.Event{Name: "boot.click"}, 0); err != nil {
		return err
	}
	return d.Registry.Settle(ctx)
}

func (d *demo) unloadAll() error {
	for _, p := range d.Host.Plugins() {
		if err := d.Host.Unload(p.ID); err != nil {
			return err
		}
	}
	return nil
}

func (d *demo) loadDemoPlugins(ctx context.Context) error {
	for _, name := range demoPlugins {
		if err := d.loadNamed(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

func (d *demo) loadNamed(ctx context.Context, name string) error {
	if d.examples == "" {
		folder, _ := fs.Sub(demoScripts, "demoscripts/"+name) // the name is valid
		return d.load(ctx, folder, nil)
	}
	if err := d.loadPath(ctx, filepath.Join(d.examples, name)); err != nil {
		return fmt.Errorf("%w\nrun make demo in a checkout, which builds the examples first", err)
	}
	return nil
}

func (d *demo) loadPath(ctx context.Context, path string) error {
	folder, closeFolder, err := openPlugin(ctx, path)
	if err != nil {
		return err
	}
	defer closeFolder()
	return locate(path, d.load(ctx, folder, nil))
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
	_, err = fmt.Fprintf(d.narration, "Loaded %s: %s\n", packages[0].Manifest.ID, cmdio.Indented(packages[0].Manifest.Description, "  "))
	return err
}
