package clientcmd

import (
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// scoped completes a command that needs to be told where its plugin is.
func scoped(cmd *cobra.Command, run func(*cobra.Command, *client.Client, client.Scope, []string) error) *cobra.Command {
	var scope client.Scope
	cmd.Flags().BoolVar(&scope.Desktop, "desktop", false, "the plugins that the host runs itself")
	cmd.Flags().StringVar(&scope.Device, "device", "", "the device's `id`, from device list")
	cmd.Flags().StringVar(&scope.App, "app", "", "the app's bundle `id`, from device list")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		inApp := !scope.Desktop && scope.Device != "" && scope.App != ""
		if scope == client.Desktop() || inApp {
			return nil
		}
		return cmdio.Usagef("give both --device and --app, or else --desktop; patchbay device list shows the targets")
	}
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		return completeNames(cmd, scope, args), cobra.ShellCompDirectiveNoFileComp
	}
	return hostconn.ClientCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error { return run(cmd, c, scope, args) })
}

// completeNames offers plugins, and then their operations.
func completeNames(cmd *cobra.Command, scope client.Scope, args []string) (names []string) {
	c, err := hostconn.DialClient(cmd)
	if err != nil {
		return nil
	}
	defer c.Close()
	if scope == (client.Scope{}) { // the flags usually come later
		scope = client.Desktop()
	}
	found, _ := c.Describe(cmd.Context(), scope, cmdio.Argument(args, 0), cmdio.Argument(args, 1))
	for _, p := range found.Plugins {
		names = append(names, cobra.CompletionWithDesc(text.Line(p.ID), text.Line(p.Description)))
	}
	for _, op := range found.Plugin.Operations {
		names = append(names, cobra.CompletionWithDesc(op.ID, text.Line(op.Description)))
	}
	return names
}
