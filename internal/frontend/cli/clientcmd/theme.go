package clientcmd

import (
	"fmt"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// ThemeList is patchbay theme list.
func ThemeList() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the installed themes", Args: cobra.NoArgs}
	return hostconn.ClientCommand(cmd, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		return hostconn.ShowAnswer(cmd, c, "themes.list", nil, func(list client.ThemesListOutput) {
			if len(list.Themes) == 0 {
				fmt.Fprintln(cmd.OutOrStdout(), "No themes; add one with patchbay theme add.")
			}
			cmdio.PrintSection(cmd.OutOrStdout(), "Themes", list.Themes, func(t client.Theme) string { return t.Name + "\t" + text.Line(t.Title) })
		})
	})
}
