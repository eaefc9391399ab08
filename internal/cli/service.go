package cli

import "github.com/spf13/cobra"

func addServiceCommands(root *cobra.Command) {
	root.AddCommand(newServe(), newStatus(), newDoctor(), newLogs(), newApprovals(), newApprove(), newDeny())
}
