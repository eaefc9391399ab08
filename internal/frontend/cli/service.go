package cli

import "github.com/spf13/cobra"

func addServiceCommands(root *cobra.Command) {
	root.AddCommand(newServe(), newStatus(), newDoctor(), newLogs(), newApprovals(), newApprove(), newDeny(),
		newRun(), newInstall(), newDelete(), newTargets(), newMCP())
	group(root, "plugin", "Discover, call and manage plugins").AddCommand(
		newPluginList(), newPluginHelp(), newPluginSchema(), newPluginSend(), newPluginSubscribe(), newInstall(), newDelete(),
		newPluginEnable(), newPluginDisable(), newPluginOrder(), newPluginSet(), newPluginRollback(), newPluginShow())
	group(root, "job", "Follow and decide assistants' jobs").AddCommand(newJobList(), newJobShow(), newJobWhy(), newJobConfirm(), newJobCancel())
	group(root, "device", "List and connect devices").AddCommand(newDeviceList())
	group(root, "skills", "Teach coding agents to use patchbay").AddCommand(newSkillsInstall())
}
