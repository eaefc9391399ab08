package clientcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// FilesPush is patchbay files push.
func FilesPush() *cobra.Command {
	cmd := &cobra.Command{Use: "push SOURCE [FOLDER]", Short: "Send a file or a folder into a folder of the device", Args: cobra.RangeArgs(1, 2)}
	kind := cmd.Flags().String("kind", "", "layeredfs, to merge the source's atmosphere/ into the SD card's")
	options := addTransferFlags(cmd)
	return filesCommand(cmd, func(f *filesCall, args []string) error {
		source, err := cmdio.LocalPath(args[0])
		if err != nil {
			return err
		}
		destination := cmdio.Argument(args, 1)
		if *kind != "layeredfs" {
			destination = into(destination, filepath.Base(source))
		}
		return f.transfer(client.TransferPlanInput{Source: source, Destination: devicePath(destination), Kind: *kind}, options)
	})
}

// FilesPull is patchbay files pull.
func FilesPull() *cobra.Command {
	cmd := &cobra.Command{Use: "pull PATH [FOLDER]", Short: "Fetch a file or a folder of the device into a local folder", Args: cobra.RangeArgs(1, 2)}
	options := addTransferFlags(cmd)
	return filesCommand(cmd, func(f *filesCall, args []string) error {
		source := devicePath(args[0])
		folder := cmp.Or(cmdio.Argument(args, 1), ".")
		destination, err := cmdio.LocalPath(into(folder, path.Base(source)))
		if err != nil {
			return err
		}
		return f.transfer(client.TransferPlanInput{Source: source, Destination: destination, Direction: "download"}, options)
	})
}

// into puts name in folder, unless folder ends in it already. A slash at the end says to do so anyway.
func into(folder, name string) string {
	if _, last := path.Split(folder); last == name {
		return folder
	}
	return strings.TrimSuffix(folder, "/") + "/" + name
}

// transferFlags are those that push and pull share.
type transferFlags struct {
	verify string
	yes    bool
}

func addTransferFlags(cmd *cobra.Command) *transferFlags {
	options := &transferFlags{}
	cmd.Flags().StringVar(&options.verify, "verify", "listing", "sha256 reads every file back")
	cmd.Flags().BoolVarP(&options.yes, "yes", "y", false, "at a terminal, replace files without asking")
	return options
}

// transfer plans what input describes, commits it and follows it to its end.
func (f *filesCall) transfer(input client.TransferPlanInput, options *transferFlags) error {
	planned, err := f.plan(input, options.verify)
	if err != nil {
		return err
	}
	if err := f.review(planned.Plan, options.yes); err != nil {
		return err
	}
	// An interrupt must not lose the id of a transfer that has begun.
	uninterrupted := context.WithoutCancel(f.cmd.Context())
	started, err := f.client.TransferCommit(uninterrupted, client.TransferCommitInput{PlanID: planned.PlanID, Confirm: true})
	if err != nil {
		return err
	}
	ended, err := f.awaitEnd(started.Operation)
	if err != nil {
		return err
	}
	return printTransfer(f.cmd, ended)
}

func (f *filesCall) plan(input client.TransferPlanInput, verify string) (client.TransferReport, error) {
	input.DeviceID = f.device.DeviceID
	input.ConnectionID = f.device.ConnectionID
	input.StorageID = f.storageID
	// The typed method would leave out an empty --verify, which the host must refuse.
	withVerify := struct {
		client.TransferPlanInput
		Verify string `json:"verify"`
	}{input, verify}
	var planned client.TransferReport
	err := f.client.Invoke(f.cmd.Context(), client.Desktop(), client.Host, "transfer.plan", withVerify, &planned)
	return planned, err
}

// review shows what is worth knowing. The host does not ask the owner about
// their own replacements, so this does.
func (f *filesCall) review(plan client.TransferPlan, yes bool) error {
	if plan.RequiresConfirmation && f.owner { // the request shows all of it
		return nil
	}
	for _, warning := range plan.Warnings {
		fmt.Fprintln(f.cmd.ErrOrStderr(), "Warning:", text.Visible(warning))
	}
	for _, conflict := range plan.Conflicts {
		fmt.Fprintln(f.cmd.ErrOrStderr(), "Replaces", text.Visible(path.Join(plan.Destination, conflict)))
	}
	if len(plan.Conflicts) == 0 || !f.owner || yes {
		return nil
	}
	agreed, err := cmdio.Confirm(f.cmd.Context(), f.cmd, "Go ahead?")
	if err != nil {
		return err
	}
	if !agreed {
		return errors.New("nothing was transferred")
	}
	return nil
}
