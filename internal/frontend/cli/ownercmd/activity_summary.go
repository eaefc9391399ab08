package ownercmd

import (
	"fmt"
	"io"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func showSummary(cmd *cobra.Command, c *client.Client) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Name != "summary" && flag.Name != "json" {
			err = cmdio.Usagef("--summary counts every call, so it does not take --%s", flag.Name)
		}
	})
	if err != nil {
		return err
	}
	return hostconn.ShowAnswer(cmd, c, "activity.summary", nil, func(summary client.ActivitySummaryOutput) {
		printSummary(cmd.OutOrStdout(), summary)
	})
}

func printSummary(w io.Writer, summary client.ActivitySummaryOutput) {
	cmdio.PrintRows(w, "The last week, since "+cmdio.LocalTime(summary.Since), []string{
		fmt.Sprint("Tool calls\t", summary.Calls),
		fmt.Sprint("Prompts\t", summary.Prompts),
		fmt.Sprint("Stopped\t", summary.Stops),
		fmt.Sprint("Overruled\t", summary.Overruled),
	})
	if len(summary.Rules) == 0 {
		return
	}
	rows := []string{"RULE\tSTOPS\tDENIED\tASKED\tOVERRULED"}
	for _, r := range summary.Rules {
		name, overruled := cmdio.RuleName(r.Plugin, r.Rule), fmt.Sprint(r.Overruled)
		if r.Failed {
			name += " (failed)"
		}
		if r.Excepted > 0 {
			overruled += fmt.Sprintf(" (%d by a lasting exception, with no stop)", r.Excepted)
		}
		rows = append(rows, fmt.Sprintf("%s\t%d\t%d\t%d\t%s", text.Visible(name), r.Stops, r.Denied, r.Asked, overruled))
	}
	cmdio.PrintRows(w, "By rule, the noisiest first", rows)
}
