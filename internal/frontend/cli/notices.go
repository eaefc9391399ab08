package cli

import (
	"github.com/patchbay-host/patchbay/host/js"
	"github.com/spf13/cobra"
)

func newNotices() *cobra.Command {
	cmd := &cobra.Command{Use: "notices", Short: "Print the licences of the JavaScript engine", Args: cobra.NoArgs}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), map[string]string{"notices": string(js.Notices())})
		}
		_, err := cmd.OutOrStdout().Write(js.Notices())
		return err
	}
	return cmd
}
