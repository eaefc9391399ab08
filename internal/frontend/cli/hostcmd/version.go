package hostcmd

import (
	"fmt"
	"runtime"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/spf13/cobra"
)

// Version is patchbay version.
func Version() *cobra.Command {
	cmd := &cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs}
	asJSON := cmdio.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		platform := runtime.GOOS + "/" + runtime.GOARCH
		if *asJSON {
			return cmdio.PrintJSON(cmd.OutOrStdout(), map[string]any{"version": program.Version(), "apiVersion": abi.Version, "go": runtime.Version(), "platform": platform})
		}
		_, err := fmt.Fprintf(cmd.OutOrStdout(), "patchbay %s (apiVersion %d, %s, %s)\n", program.Version(), abi.Version, runtime.Version(), platform)
		return err
	}
	return cmd
}
