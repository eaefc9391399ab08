package hostcmd

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/spf13/cobra"
)

// Capabilities is patchbay capabilities.
func Capabilities() *cobra.Command {
	cmd := &cobra.Command{Use: "capabilities", Short: "List what a plugin can ask for, and the limits", Args: cobra.NoArgs}
	asJSON := cmdio.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		out := cmd.OutOrStdout()
		if *asJSON {
			_, err := out.Write(patchbay.Capabilities())
			return err
		}
		c := program.Catalogue()
		row := func(name string, risk manifests.Risk, description string) string {
			return fmt.Sprintf("%s\t%s\t%s", name, risk, description)
		}
		cmdio.PrintSection(out, "Events", c.Events, func(e manifests.Event) string { return e.Name + "\t" + e.Description })
		cmdio.PrintSection(out, "Commands", c.Commands, func(e manifests.Command) string { return row(e.Name, e.Risk, e.Description) })
		cmdio.PrintSection(out, "Hooks", c.Hooks, func(e manifests.Hook) string { return row(e.Name, e.Risk, e.Description) })
		cmdio.PrintSection(out, "Grants for hooks", c.Grants, func(e manifests.Grant) string { return row(e.Name, e.Risk, e.Description) })
		cmdio.PrintSection(out, "Operations for plugins", c.Usable(), func(name string) string {
			base, wide := strings.CutSuffix(name, manifests.AnySuffix)
			op := c.Operation(base)
			if wide {
				return row(name, op.Any.Risk, op.Any.Description)
			}
			return row(name, op.Risk, op.Description)
		})
		cmdio.PrintSection(out, "Limits", slices.Sorted(maps.Keys(c.Limits)), func(name string) string {
			return fmt.Sprintf("%s\t%d\t%s", name, c.Limits[name].Value, c.Limits[name].Description)
		})
		return nil
	}
	return cmd
}
