package hostconn

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// AskAndDecide shows the owner a request, and gives the host their answer.
func AskAndDecide(ctx context.Context, cmd *cobra.Command, c *client.Client, request client.Approval) error {
	PrintRequest(cmd.ErrOrStderr(), request)
	decision := client.ApprovalsDecideInput{ID: request.ID}
	if err := Interview(ctx, cmd, request, &decision); err != nil {
		return err
	}
	return c.ApprovalsDecide(ctx, decision)
}

// Interview asks the owner about a request that they have been shown, and
// completes decision. Only a clear yes, or one of the choices, approves.
func Interview(ctx context.Context, cmd *cobra.Command, request client.Approval, decision *client.ApprovalsDecideInput) error {
	var err error
	switch {
	case len(request.Choices) > 0 && decision.Choice == "":
		decision.Choice, decision.Approve, err = askChoice(ctx, cmd, request.Choices)
	case len(request.Grants) > 0 || request.OffersStorage:
		decision.Approve, err = askWithGrants(ctx, cmd, request, decision)
	default:
		decision.Approve, err = cmdio.Confirm(ctx, cmd, "Approve?")
	}
	return err
}

// askChoice takes a choice's number, or its text.
func askChoice(ctx context.Context, cmd *cobra.Command, choices []string) (choice string, chosen bool, err error) {
	answer, err := cmdio.AskLine(ctx, cmd, fmt.Sprintf("Which one? [1-%d, or none] ", len(choices)))
	if err != nil {
		return "", false, err
	}
	n, _ := strconv.Atoi(answer) // 0 unless it is a number
	switch {
	case n >= 1 && n <= len(choices):
		return choices[n-1], true, nil
	case slices.Contains(choices, answer):
		return answer, true, nil
	}
	return "", false, nil
}

// askWithGrants lets the owner go through the grants, and adds those that they
// refuse to what decision withholds.
func askWithGrants(ctx context.Context, cmd *cobra.Command, request client.Approval, decision *client.ApprovalsDecideInput) (approved bool, err error) {
	question := "Approve? [y/N, or s to select grants] "
	if request.OffersStorage {
		question = "Approve? [y/N, k to approve and keep the stored data, or s to select] "
	}
	answer, err := cmdio.AskLine(ctx, cmd, question)
	switch {
	case err != nil:
		return false, err
	case request.OffersStorage && strings.EqualFold(answer, "k"):
		decision.KeepStorage = new(true)
		return true, nil
	case !strings.EqualFold(answer, "s"):
		return cmdio.SaysYes(answer), nil
	}
	if request.OffersStorage {
		keep, err := cmdio.Confirm(ctx, cmd, "  Keep the stored data?")
		if err != nil {
			return false, err
		}
		decision.KeepStorage = &keep
	}
	for _, g := range request.Grants {
		granted, err := cmdio.Confirm(ctx, cmd, "  Grant "+text.Visible(g.Grant)+"?")
		if err != nil {
			return false, err
		}
		if !granted {
			decision.Withhold = append(decision.Withhold, g.Grant)
		}
	}
	return cmdio.Confirm(ctx, cmd, fmt.Sprintf("Approve, with %d withheld?", len(decision.Withhold)))
}
