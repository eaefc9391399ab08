package ownercmd

import (
	"context"
	"errors"
	"fmt"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/registry/approval"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// Approvals is patchbay approvals.
func Approvals() *cobra.Command {
	cmd := &cobra.Command{Use: "approvals", Short: "Show the requests that wait for you", Args: cobra.NoArgs}
	watch := cmd.Flags().Bool("watch", false, "keep showing requests as they come")
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		out := cmd.OutOrStdout()
		show := func(request client.Approval) {
			hostconn.PrintRequest(out, request)
			fmt.Fprintf(out, "  %s\n\n", approval.HowToAnswer(request.ID))
		}
		switch {
		case *watch && cmdio.WantsJSON(cmd):
			return hostconn.PrintStream(cmd, c, "approvals.watch", nil)
		case *watch:
			return c.ApprovalsWatch(cmd.Context(), hostconn.EachNewRequest(show))
		}
		return hostconn.ShowAnswer(cmd, c, "approvals.list", nil, func(list client.ApprovalsListOutput) {
			if len(list.Approvals) == 0 {
				fmt.Fprintln(out, "Nothing waits for you.")
			}
			for _, request := range list.Approvals {
				show(request)
			}
		})
	})
}

// Approve is patchbay approve.
func Approve() *cobra.Command {
	cmd := &cobra.Command{Use: "approve ID", Short: "Show a waiting request, and approve it", Args: cobra.ExactArgs(1), ValidArgsFunction: completeApprovals}
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask")
	always := cmd.Flags().Bool("always", false, "also keep the guard from asking about this again")
	withhold := cmd.Flags().StringSlice("withhold", nil, "approve an install without this `grant`")
	keepStorage := cmd.Flags().Bool("keep-storage", false, "hand the stored data of a plugin that an install replaces on to the new one")
	choice := cmd.Flags().String("choice", "", "which of the request's choices to take")
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		request, err := hostconn.FindRequest(cmd.Context(), c, args[0])
		if err != nil {
			return err
		}
		hostconn.PrintRequest(cmd.ErrOrStderr(), request)
		if *always {
			return approveAlways(cmd, c, request, *yes)
		}
		decision := client.ApprovalsDecideInput{ID: request.ID, Approve: *yes, Withhold: *withhold, Choice: *choice, KeepStorage: keepStorage}
		if !*yes {
			if err := hostconn.Interview(cmd.Context(), cmd, request, &decision); err != nil {
				return err
			}
		}
		if !decision.Approve {
			return errors.New("not approved; the request still waits, and patchbay deny " + request.ID + " ends it")
		}
		return decide(cmd, c, decision)
	})
}

func approveAlways(cmd *cobra.Command, c *client.Client, request client.Approval, yes bool) error {
	if request.Call == "" {
		return fmt.Errorf("no guard has asked this, so there is no exception to make; approve it without --always: patchbay approve %s", request.ID)
	}
	return allowCall(cmd, c, request.Call, true, yes)
}

// Deny is patchbay deny.
func Deny() *cobra.Command {
	cmd := &cobra.Command{Use: "deny ID", Short: "Refuse a waiting request", Args: cobra.ExactArgs(1), ValidArgsFunction: completeApprovals}
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		return decide(cmd, c, client.ApprovalsDecideInput{ID: args[0], Approve: false})
	})
}

// decide gives the host a decision, and prints it.
func decide(cmd *cobra.Command, c *client.Client, decision client.ApprovalsDecideInput) error {
	if err := c.ApprovalsDecide(cmd.Context(), decision); err != nil {
		return err
	}
	if cmdio.WantsJSON(cmd) {
		return cmdio.PrintJSON(cmd.OutOrStdout(), map[string]any{"id": decision.ID, "approved": decision.Approve})
	}
	verdict := "Denied"
	if decision.Approve {
		verdict = "Approved"
	}
	_, err := fmt.Fprintf(cmd.OutOrStdout(), "%s %s.\n", verdict, decision.ID)
	return err
}

var completeApprovals = hostconn.CompleteFirst(hostconn.DialOwner, func(ctx context.Context, c *client.Client) (ids []string) {
	list, _ := c.ApprovalsList(ctx) // a failure offers nothing
	for _, request := range list.Approvals {
		ids = append(ids, cobra.CompletionWithDesc(request.ID, text.Visible(request.Summary)))
	}
	return ids
})
