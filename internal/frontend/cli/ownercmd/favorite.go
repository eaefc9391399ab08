package ownercmd

import (
	"fmt"
	"io"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// FavoriteAdd is patchbay favorite add.
func FavoriteAdd() *cobra.Command {
	cmd := &cobra.Command{Use: "add [NAME] PATH", Short: "Name a folder of a device", Args: cobra.RangeArgs(1, 2)}
	storage := cmdio.StorageFlag(cmd)
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		input := client.FavoritesAddInput{Storage: *storage, Path: args[len(args)-1]}
		if len(args) == 2 {
			input.Name = args[0]
		}
		return hostconn.ShowAnswer(cmd, c, "favorites.add", input, func(f client.Favorite) { printFavoriteChange(cmd.OutOrStdout(), "Added", f) })
	})
}

// FavoriteRemove is patchbay favorite remove.
func FavoriteRemove() *cobra.Command {
	cmd := &cobra.Command{Use: "remove ID|NAME|PATH", Short: "Forget a favourite", Args: cobra.ExactArgs(1)}
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		input := client.FavoritesRemoveInput{Favorite: args[0]}
		return hostconn.ShowAnswer(cmd, c, "favorites.remove", input, func(f client.Favorite) { printFavoriteChange(cmd.OutOrStdout(), "Removed", f) })
	})
}

func printFavoriteChange(w io.Writer, done string, f client.Favorite) {
	fmt.Fprintf(w, "%s %s: %s on %s (%s).\n", done, text.Visible(f.Name), text.Visible(f.Path), text.Visible(f.Storage), f.FavoriteID)
}

// FavoriteList is patchbay favorite list.
func FavoriteList() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the favourites", Args: cobra.NoArgs}
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		return hostconn.ShowAnswer(cmd, c, "favorites.list", nil, func(list client.FavoritesListOutput) {
			if len(list.Favorites) == 0 {
				fmt.Fprintln(cmd.OutOrStdout(), "There are no favourites.")
			}
			cmdio.PrintSection(cmd.OutOrStdout(), "Favourites", list.Favorites, func(f client.Favorite) string {
				return strings.Join([]string{text.Visible(f.Name), text.Visible(f.Storage), text.Visible(f.Path), f.FavoriteID}, "\t")
			})
		})
	})
}
