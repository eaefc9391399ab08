package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

func newTargets() *cobra.Command {
	cmd := &cobra.Command{Use: "targets", Short: "List each attached app with its device", Args: cobra.NoArgs}
	return clientCommand(cmd, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		targets, err := c.Targets(cmd.Context())
		if err != nil {
			return err
		}
		if wantsJSON(cmd) {
			return printAnswer(cmd.OutOrStdout(), registry.MustEncode(map[string]any{"targets": targets}))
		}
		printTargets(cmd.OutOrStdout(), targets)
		return nil
	})
}

func newDeviceList() *cobra.Command {
	type app struct {
		BundleID string `json:"bundleID"`
		Name     string `json:"name"`
		Status   string `json:"status"`
	}
	type device struct {
		ID   string `json:"id"`
		Name string `json:"name"`
		Apps []app  `json:"apps"`
	}
	cmd := &cobra.Command{Use: "list", Short: "List the devices, and the apps on each", Args: cobra.NoArgs}
	return clientCommand(cmd, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		targets, err := c.Targets(cmd.Context())
		if err != nil {
			return err
		}
		if !wantsJSON(cmd) {
			printTargets(cmd.OutOrStdout(), targets)
			return nil
		}
		devices := []device{}
		for i, t := range targets {
			if i == 0 || t.Device != targets[i-1].Device {
				devices = append(devices, device{ID: t.Device, Name: t.DeviceName})
			}
			last := &devices[len(devices)-1]
			last.Apps = append(last.Apps, app{t.App, t.AppName, t.Status})
		}
		return printAnswer(cmd.OutOrStdout(), registry.MustEncode(map[string]any{"devices": devices}))
	})
}

func printTargets(w io.Writer, targets []client.Target) {
	if len(targets) == 0 {
		fmt.Fprintln(w, "No device is attached. The host's own plugins are under --desktop.")
	}
	printSection(w, "Targets", targets, func(t client.Target) string {
		return fmt.Sprintf("--device %s\t--app %s\t%s on %s", text.Visible(t.Device), text.Visible(t.App), text.Line(t.AppName), text.Line(t.DeviceName))
	})
}

// scoped completes a command that needs to be told where its plugin is.
func scoped(cmd *cobra.Command, run func(*cobra.Command, *client.Client, client.Scope, []string) error) *cobra.Command {
	var scope client.Scope
	cmd.Flags().BoolVar(&scope.Desktop, "desktop", false, "the plugins that the host runs itself")
	cmd.Flags().StringVar(&scope.Device, "device", "", "the device's `id`, from device list")
	cmd.Flags().StringVar(&scope.App, "app", "", "the app's bundle `id`, from device list")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if scope == client.Desktop() || !scope.Desktop && scope.Device != "" && scope.App != "" {
			return nil
		}
		return usagef("give both --device and --app, or else --desktop; patchbay device list shows the targets")
	}
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		return completeNames(cmd, scope, args), cobra.ShellCompDirectiveNoFileComp
	}
	return clientCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error { return run(cmd, c, scope, args) })
}

// completeNames offers plugins, and then their operations.
func completeNames(cmd *cobra.Command, scope client.Scope, args []string) (names []string) {
	c, err := dialClient(cmd)
	if err != nil {
		return nil
	}
	defer c.Close()
	if scope == (client.Scope{}) { // the flags usually come later
		scope = client.Desktop()
	}
	found, _ := c.Describe(cmd.Context(), scope, argument(args, 0), argument(args, 1))
	for _, p := range found.Plugins {
		names = append(names, cobra.CompletionWithDesc(text.Line(p.ID), text.Line(p.Description)))
	}
	for _, op := range found.Plugin.Operations {
		names = append(names, cobra.CompletionWithDesc(op.ID, text.Line(op.Description)))
	}
	return names
}

func argument(args []string, n int) string {
	if n < len(args) {
		return args[n]
	}
	return ""
}

func newPluginList() *cobra.Command {
	return scoped(&cobra.Command{Use: "list", Short: "List the plugins of a target", Args: cobra.NoArgs}, describe)
}

func newPluginHelp() *cobra.Command {
	return scoped(&cobra.Command{Use: "help PLUGIN [OPERATION]", Short: "Describe a plugin's operations, or one with its schemas", Args: cobra.RangeArgs(1, 2)}, describe)
}

func newPluginSchema() *cobra.Command {
	cmd := &cobra.Command{Use: "schema PLUGIN OPERATION", Short: "Print an operation's input and output schemas", Args: cobra.ExactArgs(2)}
	return scoped(cmd, func(cmd *cobra.Command, c *client.Client, scope client.Scope, args []string) error {
		found, err := c.Describe(cmd.Context(), scope, args[0], args[1])
		if err != nil {
			return err
		}
		return printAnswer(cmd.OutOrStdout(), registry.MustEncode(map[string]any{"inputSchema": found.Operation.InputSchema, "outputSchema": found.Operation.OutputSchema}))
	})
}

func describe(cmd *cobra.Command, c *client.Client, scope client.Scope, args []string) error {
	out := cmd.OutOrStdout()
	found, err := c.Describe(cmd.Context(), scope, argument(args, 0), argument(args, 1))
	switch {
	case err != nil:
		return err
	case wantsJSON(cmd):
		answer := struct {
			Scope  string            `json:"scope"`
			Target map[string]string `json:"target"`
			client.Description
		}{"desktop", nil, found}
		if !scope.Desktop {
			answer.Scope, answer.Target = "device", map[string]string{"deviceID": scope.Device, "appBundleID": scope.App}
		}
		return printAnswer(out, registry.MustEncode(answer))
	case len(args) == 0:
		printSection(out, "Plugins", found.Plugins, func(p client.Plugin) string {
			return fmt.Sprintf("%s\t%s\t%s", text.Line(p.ID), text.Line(p.Version), described(p.Description, p.UnavailableReason))
		})
	case len(args) == 1:
		p := found.Plugin
		fmt.Fprintln(out, text.Line(p.Name+" "+p.Version+"  "+described(p.Description, p.UnavailableReason)))
		printSection(out, "Operations", p.Operations, func(op client.Operation) string {
			return fmt.Sprintf("%s\t%s\t%s", op.ID, op.Kind, text.Line(op.Description))
		})
	default:
		return printOperation(out, scope, found.Plugin.ID, found.Operation)
	}
	return nil
}

func described(description, unavailable string) string {
	if unavailable != "" {
		description += " (unavailable: " + unavailable + ")"
	}
	return text.Line(description)
}

func printOperation(w io.Writer, scope client.Scope, plugin string, op client.Operation) error {
	verb, flags, limit := "send", "--desktop", "none"
	if op.Kind == "stream" {
		verb = "subscribe"
	}
	if !scope.Desktop {
		flags = "--device " + shellWord(scope.Device) + " --app " + shellWord(scope.App)
	}
	if op.TimeoutMs > 0 {
		limit = fmt.Sprintf("%d ms", op.TimeoutMs)
	}
	fmt.Fprintf(w, "%s  %s\nUsage: patchbay plugin %s %s %s %s --input JSON\nTime limit: %s\nInput:\n",
		text.Line(op.Title), described(op.Description, op.UnavailableReason), verb, text.Line(plugin), op.ID, flags, limit)
	if err := printAnswer(w, op.InputSchema); err != nil {
		return err
	}
	fmt.Fprintln(w, "Output:")
	return printAnswer(w, op.OutputSchema)
}

// shellWord quotes s, if need be, for a command that someone may paste.
func shellWord(s string) string {
	if strings.Trim(s, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-:/") == "" {
		return s
	}
	return "'" + strings.ReplaceAll(text.Visible(s), "'", `'\''`) + "'"
}
