package hostconn

import (
	"fmt"
	"io"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// Install follows an install to its end, and if c is the owner's, asks its question in place.
func Install(cmd *cobra.Command, c *client.Client, owner bool, source client.PluginsInstallStepsInput) (client.Installed, error) {
	bar := &downloadBar{to: cmd.ErrOrStderr()}
	defer bar.finish()
	question := NewPrompter(cmd, c, owner)
	defer question.Stop()
	var result client.Installed
	err := c.PluginsInstallSteps(cmd.Context(), source, func(step client.PluginsInstallStepsOutput) error {
		question.Stop()
		if step.Step == "downloading" {
			bar.show(step)
			return nil
		}
		bar.finish()
		switch step.Step {
		case "waiting":
			question.Ask(step.Approval)
		case "installed":
			result = step.Result
		}
		return nil
	})
	return result, err
}

// PrintInstalled says what an install did.
func PrintInstalled(w io.Writer, result client.Installed) {
	fmt.Fprintf(w, "Installed %s %s.\n", strings.Join(result.PluginIDs, ", "), result.Version)
	if len(result.Withheld) > 0 {
		fmt.Fprintf(w, "Withheld: %s\n", text.Line(strings.Join(result.Withheld, ", ")))
	}
	for _, warning := range result.Warnings {
		fmt.Fprintln(w, "Warning:", text.Line(warning))
	}
	if !result.Enabled {
		fmt.Fprintf(w, "It stays disabled until: patchbay plugin enable %s\n", result.PluginID)
	}
}
