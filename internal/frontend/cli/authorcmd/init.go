package authorcmd

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/author/project"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/spf13/cobra"
)

// Init is patchbay init.
func Init() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "init NAME",
		Short:   "Write a working plugin, with a test, into a new folder",
		Long:    "Write a working plugin into the folder NAME, whose last part becomes its id. No file is ever overwritten.",
		Example: "  patchbay init my-plugin --kind control\n  patchbay init my-plugin --lang rust\n  patchbay init my-guard --template guard\n  patchbay init my-rules --template rules",
		Args:    cobra.ExactArgs(1),
	}
	kind := cmd.Flags().String("kind", "control", "the `KIND` of plugin")
	lang := cmd.Flags().String("lang", project.Languages[0], "its `LANGUAGE`: "+strings.Join(project.Languages, ", "))
	template := cmd.Flags().String("template", project.Templates[0], "what to start from: `NAME` is one of "+strings.Join(project.Templates, ", "))
	addCatalogueFlag(cmd)
	asJSON := cmdio.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		dir := args[0]
		lang := strings.ToLower(*lang)
		template := strings.ToLower(*template)
		absolute, err := filepath.Abs(dir)
		if err != nil {
			return err
		}
		id := filepath.Base(absolute)
		switch {
		case !strings.EqualFold(*kind, "control"):
			return cmdio.Usagef("--kind %s is unknown; the only kind is control", *kind)
		case !slices.Contains(project.Languages, lang):
			return cmdio.Usagef("--lang %s is unknown; choose from %s", lang, strings.Join(project.Languages, ", "))
		case !slices.Contains(project.Templates, template):
			return cmdio.Usagef("--template %s is unknown; choose from %s", template, strings.Join(project.Templates, ", "))
		case template == project.RulesTemplate && cmd.Flags().Changed("lang"):
			return cmdio.Usagef("--lang has no use with --template rules, which has no code; leave it out")
		case !manifests.ValidID(id) || manifests.IsReservedID(id):
			return cmdio.Usagef("%q cannot be a plugin's id; choose a name of ASCII letters, digits, dots, dashes and underscores, other than %s, %s and %s",
				id, manifests.HostID, manifests.OwnerID, manifests.PolicyID)
		}
		c, err := catalogueOf(cmd)
		if err != nil {
			return err
		}
		files, err := project.Scaffold(c, id, lang, template)
		if err != nil {
			return err
		}
		if err := files.Create(dir); err != nil {
			return err
		}
		if *asJSON {
			return cmdio.PrintJSON(cmd.OutOrStdout(), map[string]any{"id": id, "dir": dir, "files": files.Names()})
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote the plugin %s to %s. In that folder:\n%s", id, dir, nextSteps(template, project.Flags(c)))
		return err
	}
	return cmd
}

func nextSteps(template, flags string) string {
	steps := fmt.Sprintf("  patchbay test%s   runs its scenario\n", flags)
	if template == "guard" || template == project.RulesTemplate {
		return steps + fmt.Sprintf("  patchbay dev%s    reloads it at each save; type /shell npm publish there for its verdict\n", flags)
	}
	return steps + fmt.Sprintf("  patchbay dev%s    runs it on a virtual board, and reloads it at each save\n", flags)
}
