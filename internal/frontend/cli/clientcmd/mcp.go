package clientcmd

import (
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/internal/frontend/mcp"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/spf13/cobra"
)

// MCP is patchbay mcp.
func MCP() *cobra.Command {
	cmd := &cobra.Command{Use: "mcp", Short: "Offer each available operation as an MCP tool, on standard input and output", Args: cobra.NoArgs}
	hostconn.SocketFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c, err := hostconn.DialClient(cmd)
		if err != nil {
			return err
		}
		defer c.Close()
		return mcp.Serve(cmd.Context(), c, program.Catalogue(), program.Version())
	}
	return cmd
}
