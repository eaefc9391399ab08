package cli

import (
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/spf13/cobra"
)

// audience is who a command is for. Each has a package of commands, and a
// heading in the help.
type audience struct{ id, heading string }

var (
	forAuthors = audience{"authors", "For plugin authors:"}
	forHost    = audience{"host", "For running a host:"}
	forClients = audience{"clients", "For clients, such as agents and scripts:"}
	forOwner   = audience{"owner", "For the owner, at a terminal:"}
)

// NewRoot returns the program with all its commands. Every run of patchbay
// builds the whole tree, so a command's constructor only declares it.
func NewRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "patchbay",
		Short:         "Run control plugins in a WebAssembly sandbox, between desk boards and AI assistants",
		Version:       program.Version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	add(root, forAuthors,
		newInit(),
		newBuild(),
		newCheck(),
		newTest(),
		newPack(),
		newDev(),
		newTry(),
	)
	add(root, forHost,
		newServe(),
		newDemo(), // it plays on the authors' throwaway host
		newStatus(),
		newDoctor(),
		newLogs(),
		newCapabilities(),
		newVersion(),
		newNotices(),
		service(),
	)
	add(root, forClients,
		newRun(),
		newInstall(),
		newDelete(),
		newTargets(),
		newMCP(),
		newAgent(),
		job(),
		plugin(),
		device(),
		files(),
		shell(),
		skills(),
	)
	add(root, forOwner,
		newApprovals(),
		newApprove(),
		newDeny(),
		newConsole(),
		boardTree(),
		theme(),
		favorite(),
		access(),
	)
	root.SetHelpCommandGroupID(forHost.id)
	root.SetCompletionCommandGroupID(forHost.id)
	return root
}

func service() *cobra.Command {
	cmd := parent("service", "Have the system run the host")
	cmd.AddCommand(newServiceInstall(), newServiceUninstall())
	return cmd
}

func job() *cobra.Command {
	cmd := parent("job", "Follow and decide assistants' jobs")
	add(cmd, forClients, newJobList(), newJobShow(), newJobWhy(), newJobCancel())
	add(cmd, forOwner, newJobConfirm())
	return cmd
}

func plugin() *cobra.Command {
	cmd := parent("plugin", "Discover, call and manage plugins")
	add(cmd, forClients,
		newPluginList(),
		newPluginHelp(),
		newPluginSchema(),
		newPluginSend(),
		newPluginSubscribe(),
		newInstall(),
		newDelete(),
	)
	add(cmd, forOwner,
		newPluginShow(),
		newPluginEnable(),
		newPluginDisable(),
		newPluginOrder(),
		newPluginSet(),
		newPluginRollback(),
	)
	return cmd
}

func device() *cobra.Command {
	cmd := parent("device", "List and connect devices")
	add(cmd, forClients, newDeviceList())
	add(cmd, forOwner, newDeviceScan(), newDeviceConnect(), newDeviceRelease())
	return cmd
}

func files() *cobra.Command {
	cmd := parent("files", "Browse a USB device, and send or fetch files")
	cmd.AddCommand(newFilesList(), newFilesPush(), newFilesPull())
	return cmd
}

func shell() *cobra.Command {
	cmd := parent("shell", "Run commands under the owner's shell policy, and set that policy")
	add(cmd, forClients, newShellRun())
	add(cmd, forOwner, newShellLevel(), newShellAllow(), newShellRevoke())
	return cmd
}

func skills() *cobra.Command {
	cmd := parent("skills", "Teach coding agents to use patchbay")
	cmd.AddCommand(newSkillsInstall())
	return cmd
}

func boardTree() *cobra.Command {
	cmd := parent("board", "Pair desk boards, or simulate one")
	add(cmd, forHost, newBoardSim())
	add(cmd, forOwner, newBoardPair(), newBoardList(), newBoardForget())
	return cmd
}

func theme() *cobra.Command {
	cmd := parent("theme", "Manage the themes that boards can apply")
	add(cmd, forClients, newThemeList())
	add(cmd, forOwner, newThemeAdd(), newThemeApply(), newThemeRemove())
	return cmd
}

func favorite() *cobra.Command {
	cmd := parent("favorite", "Name folders of a USB device")
	cmd.AddCommand(newFavoriteAdd(), newFavoriteRemove(), newFavoriteList())
	return cmd
}

func access() *cobra.Command {
	cmd := parent("access", "Say what agents and plugins may do with USB devices")
	actions := agentMethodNames()
	cmd.AddCommand(
		newAccessShow(),
		newAccessOn(),
		newAccessOff(),
		newAccessUnattended(),
		newAccessAllow(actions),
		newAccessRevoke(actions),
	)
	return cmd
}

// parent returns a command that only holds others, and by itself prints its help.
func parent(name, short string) *cobra.Command {
	return &cobra.Command{
		Use:   name,
		Short: short,
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
}

// add puts commands under parent, and under their audience's heading in its help.
func add(parent *cobra.Command, who audience, commands ...*cobra.Command) {
	parent.AddGroup(&cobra.Group{ID: who.id, Title: who.heading})
	for _, cmd := range commands {
		cmd.GroupID = who.id
		parent.AddCommand(cmd)
	}
}
