package hostconn

import (
	"fmt"
	"io"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// Trust shows the owner what a workspace's policy asks, and takes their answer, or else yes.
// It returns the last step.
func Trust(cmd *cobra.Command, owner *client.Client, workspace string, yes bool) (last client.PolicyTrustOutput, _ error) {
	ctx, question := cmd.Context(), NewPrompter(cmd, owner, true)
	defer question.Stop()
	err := owner.PolicyTrust(ctx, client.PolicyTrustInput{Folder: workspace}, func(step client.PolicyTrustOutput) error {
		question.Stop()
		last = step
		switch {
		case step.Step != "waiting":
			return nil
		case !yes:
			question.Ask(step.Approval)
			return nil
		}
		request, err := FindRequest(ctx, owner, step.Approval)
		if err != nil {
			return err
		}
		PrintRequest(cmd.ErrOrStderr(), request)
		return owner.ApprovalsDecide(ctx, client.ApprovalsDecideInput{ID: request.ID, Approve: true})
	})
	return last, err
}

// PrintTrusted says what came of [Trust].
func PrintTrusted(w io.Writer, last client.PolicyTrustOutput) {
	outcome := "is trusted"
	if last.Policy.Trust == "unneeded" {
		outcome = "has no command or plugin, so it needs no trust"
	} else if last.Step == "unchanged" {
		outcome = "is already trusted"
	}
	fmt.Fprintf(w, "The policy of %s %s. Rules that count: %d.\n", text.Line(last.Policy.Workspace), outcome, last.Policy.Rules)
}
