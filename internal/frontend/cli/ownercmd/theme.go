package ownercmd

import (
	"fmt"
	"path/filepath"

	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// ThemeAdd is patchbay theme add.
func ThemeAdd() *cobra.Command {
	cmd := &cobra.Command{Use: "add DIR", Short: "Install the theme in a folder", Args: cobra.ExactArgs(1)}
	name := cmd.Flags().String("name", "", "the theme's name (default: the folder's)")
	replace := cmd.Flags().Bool("replace", false, "replace a theme of that name")
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		path, err := filepath.Abs(args[0])
		if err != nil {
			return err
		}
		input := client.ThemesAddInput{Path: path, Name: *name, Replace: replace}
		return hostconn.ShowAnswer(cmd, c, "themes.add", input, func(theme client.Theme) {
			fmt.Fprintf(cmd.OutOrStdout(), "Added theme %s. Switch a board to it with: patchbay theme apply %[1]s BOARD\n", theme.Name)
		})
	})
}

// ThemeApply is patchbay theme apply.
func ThemeApply() *cobra.Command {
	cmd := &cobra.Command{
		Use: "apply NAME BOARD", Short: "Switch a board to a theme, which restarts it", Args: cobra.ExactArgs(2),
		Long: "Switch a board to a theme, which restarts it. NAME is one from patchbay theme list, or default.\nBOARD is an id from patchbay board list.",
	}
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		theme, boardID := args[0], args[1]
		input := client.BoardsSendInput{DeviceID: boardID, Command: client.Command{Name: "theme.apply", Fields: client.Fields{"name": theme}}}
		return hostconn.ShowAnswer(cmd, c, "boards.send", input, func(client.QueuedCommand) {
			fmt.Fprintf(cmd.OutOrStdout(), "Queued theme %s for board %s, which restarts when it takes it.\n", theme, boardID)
		})
	})
}

// ThemeRemove is patchbay theme remove.
func ThemeRemove() *cobra.Command {
	cmd := &cobra.Command{Use: "remove NAME", Short: "Delete an installed theme", Args: cobra.ExactArgs(1)}
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		return hostconn.ShowAnswer(cmd, c, "themes.remove", client.ThemesRemoveInput{Name: args[0]}, func(struct{}) {
			fmt.Fprintf(cmd.OutOrStdout(), "Removed theme %s.\n", args[0])
		})
	})
}
