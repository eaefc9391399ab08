package authorcmd

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/patchbay-host/patchbay/examples"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// playTransfer is the third scene: a click sends a folder, once the owner approves.
func (d *demo) playTransfer(ctx context.Context, device demoDevice) error {
	fmt.Fprint(d.narration, "\nNext, a click sends a folder to a simulated Switch.\n\n")
	if err := d.setUpTransfer(ctx, device); err != nil {
		return err
	}
	before, err := d.Report(ctx)
	if err != nil {
		return err
	}
	if err := d.click(ctx); err != nil {
		return err
	}
	shown, err := d.showCaptions(ctx, len(before.Commands))
	if err != nil {
		return err
	}
	if err := d.approveTransfer(ctx); err != nil {
		return err
	}
	_, err = d.showCaptions(ctx, shown)
	return err
}

func (d *demo) setUpTransfer(ctx context.Context, device demoDevice) error {
	if err := d.unloadAll(); err != nil { // they would answer the click too
		return err
	}
	source, err := device.stock()
	if err != nil {
		return err
	}
	change := client.AccessChangeInput{
		Enabled: new(true),
		Allow: client.AccessRights{
			Actions:          []string{"device.status", "transfer.plan", "transfer.commit"},
			SourceRoots:      []string{source},
			DestinationRoots: []client.DeviceRoot{{Storage: "sdCard", Path: "/switch"}},
		},
	}
	if _, err := registry.Ask[client.AgentAccess](ctx, d.Registry, registry.TheOwner, "access.change", change); err != nil {
		return err
	}
	folder, _ := fs.Sub(examples.SendFolder, "send-folder") // the name is valid
	return d.load(ctx, folder, map[string]string{"source": source})
}

// showCaptions prints the board's commands after the first skip, and returns
// how many it has had.
func (d *demo) showCaptions(ctx context.Context, skip int) (int, error) {
	report, err := d.Report(ctx)
	if err != nil {
		return 0, err
	}
	for _, command := range report.Commands[skip:] {
		fmt.Fprintf(d.out, "The board shows: %s\n", text.Visible(command.Fields["text"]))
	}
	return len(report.Commands), nil
}

// approveTransfer shows the waiting transfer, approves it and waits for its end.
func (d *demo) approveTransfer(ctx context.Context) error {
	list, err := registry.Ask[client.ApprovalsListOutput](ctx, d.Registry, registry.TheOwner, "approvals.list", registry.None{})
	if err != nil {
		return err
	}
	for _, request := range list.Approvals {
		if request.Kind != string(approval.Transfer) {
			continue
		}
		hostconn.PrintRequest(d.out, request)
		fmt.Fprint(d.narration, "\nNothing has been written yet. The demo approves, as you would with patchbay approve.\n\n")
		if err := d.Approvals.Decide(request.ID, approval.Decision{Approved: true}); err != nil {
			return err
		}
		return d.Registry.Settle(ctx)
	}
	return errors.New("the click did not lead to a transfer")
}
