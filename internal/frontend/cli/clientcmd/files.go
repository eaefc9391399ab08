package clientcmd

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/mtp/transfer"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// filesCall is a files command at work on one storage. At a terminal it acts
// as the owner, and anywhere else under Agent Access.
type filesCall struct {
	cmd    *cobra.Command
	client *client.Client
	owner  bool
	// device pins the connection, for which alone storageID holds.
	device    client.MediaDevice
	storageID int64
}

// filesCommand completes a command that works on the storage that its flags name.
func filesCommand(cmd *cobra.Command, run func(*filesCall, []string) error) *cobra.Command {
	hostconn.SocketFlag(cmd)
	cmdio.JSONFlag(cmd)
	storage := cmdio.StorageFlag(cmd)
	deviceID := cmd.Flags().String("device-id", "", "the `device`, when several are connected")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		defer func() { adviseOnFiles(err) }()
		c, owner, err := hostconn.DialEither(cmd)
		if err != nil {
			return err
		}
		defer c.Close()
		status, err := c.DeviceStatus(cmd.Context(), client.DeviceStatusInput{DeviceID: *deviceID})
		if err != nil {
			return err
		}
		if !status.Device.Connected {
			return abi.Errorf(transfer.NoDevice, "no device is connected").Next("plug one in, and run patchbay device connect")
		}
		storageID, err := findStorage(status.Storages, *storage)
		if err != nil {
			return err
		}
		return run(&filesCall{cmd: cmd, client: c, owner: owner, device: status.Device, storageID: storageID}, args)
	}
	return cmd
}

// findStorage returns the id of the storage whose role or name is label.
func findStorage(storages []client.DeviceStorage, label string) (int64, error) {
	var offered []string
	for _, s := range storages {
		storage := transfer.Storage{Role: s.Role, Name: s.Name}
		if storage.Is(label) {
			return s.StorageID, nil
		}
		offered = append(offered, fmt.Sprintf("%s (%q)", s.Role, s.Name))
	}
	return 0, fmt.Errorf("the device has no storage %q; --storage takes the role or name of: %s", label, cmp.Or(strings.Join(offered, ", "), "none, so unlock the device"))
}

// adviseOnFiles replaces advice that is about the methods and ids of patchbay
// agent, which the files commands do not have.
func adviseOnFiles(err error) {
	refusal, ok := errors.AsType[*abi.Error](err)
	if !ok {
		return
	}
	switch {
	case refusal.Details["missing"] == "path":
		refusal.NextAction = "see what is there with patchbay files ls; letter case matters"
	case refusal.NextAction == transfer.NextActions[transfer.BadRequest]:
		refusal.NextAction = ""
	}
}

// devicePath takes a path as people type it. The host refuses what has .. in it.
func devicePath(typed string) string { return "/" + strings.Trim(typed, "/") }
