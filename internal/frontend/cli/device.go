package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/mtp/transfer"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

func addDeviceCommands(root *cobra.Command) {
	root.AddCommand(newAgent())
	group(root, "device", "List and connect devices").AddCommand(
		newDeviceScan(),
		newDeviceChange("connect", "Claim a USB device, now and whenever it is plugged in", "Connected"),
		newDeviceChange("release", "Let go of a USB device, and stop claiming it", "Released"),
	)
	group(root, "files", "Browse a USB device, and send or fetch files").AddCommand(newFilesList(), newPush(), newPull())
	group(root, "favorite", "Name folders of a USB device").AddCommand(favoriteCommands()...)
	group(root, "access", "Say what agents and plugins may do with USB devices").AddCommand(accessCommands()...)
}

func newDeviceScan() *cobra.Command {
	cmd := &cobra.Command{Use: "scan", Short: "List the USB devices that are plugged in or remembered", Args: cobra.NoArgs}
	return ownerCommand(cmd, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		return showAnswer(cmd, c, "devices.list", nil, func(list transfer.Devices) { printDevices(cmd.OutOrStdout(), list) })
	})
}

func printDevices(w io.Writer, list transfer.Devices) {
	printSection(w, "Devices", list.Devices, func(d transfer.Device) string {
		state := "plugged in, and left alone"
		switch {
		case d.Connected:
			state = "connected"
		case !d.Present:
			state = "not plugged in"
		case d.Problem != "":
			state = d.Problem
		}
		return text.Visible(d.ID) + "\t" + text.Visible(d.Name) + "\t" + text.Visible(state)
	})
	if list.Problem != "" {
		fmt.Fprintln(w, "No USB:", text.Visible(list.Problem))
	} else if len(list.Devices) == 0 {
		fmt.Fprintln(w, "No MTP device is plugged in. On a Switch, open DBI > Run MTP responder; on a phone, choose file transfer.")
	}
}

func newDeviceChange(verb, short, done string) *cobra.Command {
	cmd := &cobra.Command{Use: verb + " [ID]", Short: short, Args: cobra.MaximumNArgs(1)}
	return ownerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		return showAnswer(cmd, c, "devices."+verb, map[string]string{"deviceId": strings.Join(args, "")}, func(d transfer.Device) {
			fmt.Fprintf(cmd.OutOrStdout(), "%s %s (%s).\n", done, text.Visible(d.Name), text.Visible(d.ID))
		})
	})
}

func favoriteCommands() []*cobra.Command {
	say := func(cmd *cobra.Command, done string) func(transfer.Favorite) {
		return func(f transfer.Favorite) {
			fmt.Fprintf(cmd.OutOrStdout(), "%s %s: %s on %s (%s).\n", done, text.Visible(f.Name), text.Visible(f.Path), text.Visible(f.Storage), f.ID)
		}
	}
	add := &cobra.Command{Use: "add [NAME] PATH", Short: "Name a folder of a device", Args: cobra.RangeArgs(1, 2)}
	storage := storageFlag(add)
	return []*cobra.Command{
		ownerCommand(add, func(cmd *cobra.Command, c *client.Client, args []string) error {
			input := map[string]string{"name": strings.Join(args[:len(args)-1], ""), "storage": *storage, "path": args[len(args)-1]}
			return showAnswer(cmd, c, "favorites.add", input, say(cmd, "Added"))
		}),
		ownerCommand(&cobra.Command{Use: "remove ID|NAME|PATH", Short: "Forget a favourite", Args: cobra.ExactArgs(1)}, func(cmd *cobra.Command, c *client.Client, args []string) error {
			return showAnswer(cmd, c, "favorites.remove", map[string]string{"favorite": args[0]}, say(cmd, "Removed"))
		}),
		ownerCommand(&cobra.Command{Use: "list", Short: "List the favourites", Args: cobra.NoArgs}, func(cmd *cobra.Command, c *client.Client, _ []string) error {
			return showAnswer(cmd, c, "favorites.list", nil, func(list transfer.Favorites) {
				if len(list.Favorites) == 0 {
					fmt.Fprintln(cmd.OutOrStdout(), "There are no favourites.")
				}
				printSection(cmd.OutOrStdout(), "Favourites", list.Favorites, func(f transfer.Favorite) string {
					return strings.Join([]string{text.Visible(f.Name), text.Visible(f.Storage), text.Visible(f.Path), f.ID}, "\t")
				})
			})
		}),
	}
}

func storageFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("storage", "sdCard", "the storage's `role`, such as internal or installer, or its name")
}
