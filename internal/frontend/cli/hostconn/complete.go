package hostconn

import (
	"context"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// CompleteFirst completes a command's first argument with what a host says.
func CompleteFirst(connect DialFunc, list func(context.Context, *client.Client) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		c, err := connect(cmd)
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		defer c.Close()
		return list(cmd.Context(), c), cobra.ShellCompDirectiveNoFileComp
	}
}

// CompletePlugins offers the host's plugins.
var CompletePlugins = CompleteFirst(DialClient, func(ctx context.Context, c *client.Client) (ids []string) {
	status, _ := c.HostStatus(ctx) // a failure offers nothing
	for _, p := range status.Plugins {
		ids = append(ids, text.Line(p.ID))
	}
	return ids
})

// CompleteJobs offers the recent jobs.
var CompleteJobs = CompleteFirst(DialClient, func(ctx context.Context, c *client.Client) (ids []string) {
	list, _ := c.JobsList(ctx, client.JobsListInput{}) // a failure offers nothing
	for _, job := range list.Jobs {
		ids = append(ids, cobra.CompletionWithDesc(job.ID, text.CutRunes(text.Line(job.Instruction), 60)))
	}
	return ids
})
