package clientcmd

import (
	"fmt"
	"io"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// Targets is patchbay targets.
func Targets() *cobra.Command {
	cmd := &cobra.Command{Use: "targets", Short: "List each attached app with its device", Args: cobra.NoArgs}
	return hostconn.ClientCommand(cmd, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		targets, err := c.Targets(cmd.Context())
		if err != nil {
			return err
		}
		if cmdio.WantsJSON(cmd) {
			return cmdio.PrintAnswer(cmd.OutOrStdout(), registry.MustEncode(map[string]any{"targets": targets}))
		}
		printTargets(cmd.OutOrStdout(), targets)
		return nil
	})
}

// DeviceList is patchbay device list.
func DeviceList() *cobra.Command {
	type app struct {
		BundleID string `json:"bundleID"`
		Name     string `json:"name"`
		Status   string `json:"status"`
	}
	type device struct {
		ID   string `json:"id"`
		Name string `json:"name"`
		Apps []app  `json:"apps"`
	}
	cmd := &cobra.Command{Use: "list", Short: "List the devices, and the apps on each", Args: cobra.NoArgs}
	return hostconn.ClientCommand(cmd, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		targets, err := c.Targets(cmd.Context())
		if err != nil {
			return err
		}
		if !cmdio.WantsJSON(cmd) {
			printTargets(cmd.OutOrStdout(), targets)
			return nil
		}
		devices := []device{}
		for i, t := range targets {
			if i == 0 || t.Device != targets[i-1].Device {
				devices = append(devices, device{ID: t.Device, Name: t.DeviceName})
			}
			last := &devices[len(devices)-1]
			last.Apps = append(last.Apps, app{t.App, t.AppName, t.Status})
		}
		return cmdio.PrintAnswer(cmd.OutOrStdout(), registry.MustEncode(map[string]any{"devices": devices}))
	})
}

func printTargets(w io.Writer, targets []client.Target) {
	if len(targets) == 0 {
		fmt.Fprintln(w, "No device is attached. The host's own plugins are under --desktop.")
	}
	cmdio.PrintSection(w, "Targets", targets, func(t client.Target) string {
		return fmt.Sprintf("--device %s\t--app %s\t%s on %s", text.Visible(t.Device), text.Visible(t.App), text.Line(t.AppName), text.Line(t.DeviceName))
	})
}
