package cli

import (
	"github.com/patchbay-host/patchbay/internal/frontend/mcp"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/spf13/cobra"
)

func newMCP() *cobra.Command {
	cmd := &cobra.Command{Use: "mcp", Short: "Offer each available operation as an MCP tool, on standard input and output", Args: cobra.NoArgs}
	socketFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c, err := dialClient(cmd)
		if err != nil {
			return err
		}
		defer c.Close()
		return mcp.Serve(cmd.Context(), c, program.Catalogue(), program.Version())
	}
	return cmd
}
