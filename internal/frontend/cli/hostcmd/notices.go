package hostcmd

import (
	"github.com/patchbay-host/patchbay/host/js"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/spf13/cobra"
)

// Notices is patchbay notices.
func Notices() *cobra.Command {
	cmd := &cobra.Command{Use: "notices", Short: "Print the licences of the JavaScript engine", Args: cobra.NoArgs}
	asJSON := cmdio.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *asJSON {
			return cmdio.PrintJSON(cmd.OutOrStdout(), map[string]string{"notices": string(js.Notices())})
		}
		_, err := cmd.OutOrStdout().Write(js.Notices())
		return err
	}
	return cmd
}
