package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/spf13/cobra"
)

func newCapabilities() *cobra.Command {
	cmd := &cobra.Command{Use: "capabilities", Short: "List what a plugin can ask for, and the limits", Args: cobra.NoArgs}
	asJSON := jsonFlag(cmd)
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
		printSection(out, "Events", c.Events, func(e manifests.Event) string { return e.Name + "\t" + e.Description })
		printSection(out, "Commands", c.Commands, func(e manifests.Command) string { return row(e.Name, e.Risk, e.Description) })
		printSection(out, "Hooks", c.Hooks, func(e manifests.Hook) string { return row(e.Name, e.Risk, e.Description) })
		printSection(out, "Operations for plugins", c.Usable(), func(name string) string {
			base, wide := strings.CutSuffix(name, manifests.AnySuffix)
			op := c.Operation(base)
			if wide {
				return row(name, op.Any.Risk, op.Any.Description)
			}
			return row(name, op.Risk, op.Description)
		})
		printSection(out, "Limits", slices.Sorted(maps.Keys(c.Limits)), func(name string) string {
			return fmt.Sprintf("%s\t%d\t%s", name, c.Limits[name].Value, c.Limits[name].Description)
		})
		return nil
	}
	return cmd
}
