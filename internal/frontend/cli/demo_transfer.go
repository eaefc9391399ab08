package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/patchbay-host/patchbay/board"
	"github.com/patchbay-host/patchbay/examples"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/mtp"
	"github.com/patchbay-host/patchbay/mtp/sim"
	"github.com/patchbay-host/patchbay/mtp/transfer"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
)

func init() {
	demoFeatures = append(demoFeatures, demoDeviceFeature)
	demoScenes = append(demoScenes, playTransfer)
}

// demoDevice is a simulator in a folder that also holds what is sent to it.
type demoDevice struct {
	*sim.Device
	dir string
}

func demoDeviceFeature() feature {
	var device demoDevice
	return feature{
		configure: func(config *station.Config) (err error) {
			if device.dir, err = os.MkdirTemp("", "patchbay-demo"); err != nil {
				return err
			}
			device.Device, err = sim.New(device.dir, 1, sim.Quirks{})
			config.Devices.Buses = []mtp.Bus{device}
			return err
		},
		start: func(_ context.Context, s *station.Station) error {
			s.OnClose(func() { _ = os.RemoveAll(device.dir) })
			return nil
		},
	}
}

// stock makes a folder to send, and slows the device to about the pace of USB 2.
func (d demoDevice) stock() (source string, err error) {
	d.SetHooks(sim.Hooks{Moved: func(int64) { time.Sleep(30 * time.Millisecond) }}) // for each mebibyte
	source = filepath.Join(d.dir, "homebrew")
	err = errors.Join(os.Mkdir(source, 0o755), os.Mkdir(filepath.Join(d.dir, "sd", "switch"), 0o755))
	for _, name := range []string{"game.nro", "music.pak", "textures.pak"} {
		path := filepath.Join(source, name)
		err = errors.Join(err, os.WriteFile(path, []byte(name), 0o644), os.Truncate(path, 12<<20))
	}
	return source, err
}

func playTransfer(ctx context.Context, d *demo) error {
	fmt.Fprint(d.narration, "\nNext, a click sends a folder to a simulated Switch.\n\n")
	if err := d.setUpTransfer(ctx); err != nil {
		return err
	}
	before, err := d.Report(ctx)
	if err != nil {
		return err
	}
	shown := len(before.Commands)
	showCaptions := func(after error) error {
		if err := errors.Join(after, d.Registry.Settle(ctx)); err != nil {
			return err
		}
		report, err := d.Report(ctx)
		for ; shown < len(report.Commands); shown++ {
			fmt.Fprintf(d.out, "The board shows: %s\n", text.Visible(report.Commands[shown].Fields["text"]))
		}
		return err
	}
	fmt.Fprint(d.narration, "\nThe virtual board raises boot.click.\n\n")
	if err := showCaptions(d.Board.Raise(ctx, board.Event{Name: "boot.click"}, 0)); err != nil {
		return err
	}
	for _, request := range d.Approvals.List() {
		if request.Kind == approval.Transfer {
			printRequest(d.out, request)
			fmt.Fprint(d.narration, "\nNothing has been written yet. The demo approves, as you would with patchbay approve.\n\n")
			return showCaptions(d.Approvals.Decide(request.ID, approval.Decision{Approved: true}))
		}
	}
	return errors.New("the click did not lead to a transfer")
}

func (d *demo) setUpTransfer(ctx context.Context) error {
	for _, p := range d.Host.Plugins() { // they would answer the click too
		if err := d.Host.Unload(p.ID); err != nil {
			return err
		}
	}
	source, err := d.Config.Devices.Buses[0].(demoDevice).stock()
	if err != nil {
		return err
	}
	_, err = registry.Ask[transfer.Access](ctx, d.Registry, registry.TheOwner, "access.change", transfer.AccessChange{Enabled: new(true), Allow: transfer.AccessList{
		Actions: []string{"device.status", "transfer.plan", "transfer.commit"}, Sources: []string{source}, Destinations: []transfer.Root{{Storage: "sdCard", Path: "/switch"}},
	}})
	if err != nil {
		return err
	}
	folder, _ := fs.Sub(examples.SendFolder, "send-folder") // the name is valid
	return d.load(ctx, folder, map[string]string{"source": source})
}
