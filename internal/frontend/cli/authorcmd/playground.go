package authorcmd

import (
	"fmt"

	"github.com/patchbay-host/patchbay/internal/author/rehearsal"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/console"
	"github.com/spf13/cobra"
)

// The playground is the console of a throwaway host, for dev and demo.

func playgroundFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("console", false, "open the console in a browser, at the virtual board")
}

// servePlayground serves until r closes.
func servePlayground(r *rehearsal.Rehearsal) (*console.Console, error) {
	return console.Serve(r.Station, "127.0.0.1:0")
}

func openPlayground(cmd *cobra.Command, playground *console.Console) {
	// A link works once, so the browser and the reader each get their own.
	fmt.Fprintln(cmd.ErrOrStderr(), "The console is at", playground.Link("/boards"))
	cmdio.Browse(cmd, playground.Link("/boards"))
}
