package clientcmd

import (
	"strings"

	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/internal/frontend/mcp"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/spf13/cobra"
)

// MCP is patchbay mcp.
func MCP() *cobra.Command {
	cmd := &cobra.Command{Use: "mcp", Short: "Offer each available operation as an MCP tool, on standard input and output", Args: cobra.NoArgs}
	hostconn.SocketFlag(cmd)
	cmd.Flags().StringSlice("only", nil, "offer only these `plugins`; the host's own operations are those of patchbay")
	cmd.Flags().StringSlice("except", nil, "offer all but these `plugins`")
	compact := cmd.Flags().Bool("compact", false, "list four tools that search and call, and not one for each operation")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		only, err := pluginIDs(cmd, "only")
		if err != nil {
			return err
		}
		except, err := pluginIDs(cmd, "except")
		if err != nil {
			return err
		}
		c, err := hostconn.DialClient(cmd)
		if err != nil {
			return err
		}
		defer c.Close()
		return mcp.Serve(cmd.Context(), c, program.Catalogue(), mcp.Options{
			Version: program.Version(), Plugins: mcp.Filter{Only: only, Except: except}, Compact: *compact,
			Warn: func(err error) { cmdio.Warn(cmd, err) },
		})
	}
	return cmd
}

// pluginIDs refuses a flag that is given empty, which would offer everything.
func pluginIDs(cmd *cobra.Command, flag string) ([]string, error) {
	ids, err := cmd.Flags().GetStringSlice(flag)
	if len(ids) == 0 && cmd.Flags().Changed(flag) {
		return nil, cmdio.Usagef("--%s needs the id of a plugin", flag)
	}
	for i, id := range ids {
		ids[i] = strings.TrimSpace(id)
		if !manifests.ValidID(ids[i]) {
			return nil, cmdio.Usagef("--%s takes ids of plugins, with commas between them, and %q is none", flag, id)
		}
	}
	return ids, err
}
