package ownercmd

import (
	"fmt"
	"io"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// DeviceScan is patchbay device scan.
func DeviceScan() *cobra.Command {
	cmd := &cobra.Command{Use: "scan", Short: "List the USB devices that are plugged in or remembered", Args: cobra.NoArgs}
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		return hostconn.ShowAnswer(cmd, c, "devices.list", nil, func(list client.DevicesListOutput) { printDevices(cmd.OutOrStdout(), list) })
	})
}

func printDevices(w io.Writer, list client.DevicesListOutput) {
	cmdio.PrintSection(w, "Devices", list.Devices, func(d client.MediaDevice) string {
		state := "plugged in, and left alone"
		switch {
		case d.Connected:
			state = "connected"
		case !d.Present:
			state = "not plugged in"
		case d.Problem != "":
			state = d.Problem
		}
		return text.Visible(d.DeviceID) + "\t" + text.Visible(d.Name) + "\t" + text.Visible(state)
	})
	if list.Problem != "" {
		fmt.Fprintln(w, "No USB:", text.Visible(list.Problem))
	} else if len(list.Devices) == 0 {
		fmt.Fprintln(w, "No MTP device is plugged in. On a Switch, open DBI > Run MTP responder; on a phone, choose file transfer.")
	}
}

// DeviceConnect is patchbay device connect.
func DeviceConnect() *cobra.Command {
	cmd := &cobra.Command{Use: "connect [ID]", Short: "Claim a USB device, now and whenever it is plugged in", Args: cobra.MaximumNArgs(1)}
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		input := client.DevicesConnectInput{DeviceID: cmdio.Argument(args, 0)}
		return hostconn.ShowAnswer(cmd, c, "devices.connect", input, func(d client.MediaDevice) { printDeviceChange(cmd.OutOrStdout(), "Connected", d) })
	})
}

// DeviceRelease is patchbay device release.
func DeviceRelease() *cobra.Command {
	cmd := &cobra.Command{Use: "release [ID]", Short: "Let go of a USB device, and stop claiming it", Args: cobra.MaximumNArgs(1)}
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		input := client.DevicesReleaseInput{DeviceID: cmdio.Argument(args, 0)}
		return hostconn.ShowAnswer(cmd, c, "devices.release", input, func(d client.MediaDevice) { printDeviceChange(cmd.OutOrStdout(), "Released", d) })
	})
}

func printDeviceChange(w io.Writer, done string, d client.MediaDevice) {
	fmt.Fprintf(w, "%s %s (%s).\n", done, text.Visible(d.Name), text.Visible(d.DeviceID))
}
