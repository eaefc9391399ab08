package clientcmd

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// awaitEnd follows a transfer, and cancels it if the command is interrupted.
func (f *filesCall) awaitEnd(started client.Transfer) (client.Transfer, error) {
	ctx := f.cmd.Context()
	var ended client.Transfer
	err := f.getApproval(started)
	if err == nil {
		ended, err = f.watch(started)
	}
	if ctx.Err() != nil {
		_, err = f.client.OperationCancel(context.WithoutCancel(ctx), client.OperationCancelInput{OperationID: started.OperationID})
	}
	if err != nil {
		return ended, cmdio.ExitError{Code: cmdio.ExitFailure, Err: fmt.Errorf("operation %s may carry on: %w", started.OperationID, err)}
	}
	return ended, ctx.Err()
}

func (f *filesCall) getApproval(t client.Transfer) error {
	if !t.AwaitingUserConfirmation {
		return nil
	}
	if !f.owner {
		fmt.Fprintln(f.cmd.ErrOrStderr(), "Waiting for the owner, who can see the request with patchbay approvals.")
		return nil
	}
	list, err := f.client.ApprovalsList(f.cmd.Context())
	if err != nil {
		return err
	}
	for _, request := range list.Approvals {
		var about struct{ OperationID string }
		if err := json.Unmarshal(request.Details, &about); err == nil && about.OperationID == t.OperationID {
			return hostconn.AskAndDecide(f.cmd.Context(), f.cmd, f.client, request)
		}
	}
	return nil // it has been decided elsewhere
}

// watch draws a transfer's progress, and returns its last state.
func (f *filesCall) watch(t client.Transfer) (client.Transfer, error) {
	bar := newProgressBar(f.cmd.ErrOrStderr(), t)
	defer bar.close()
	err := f.client.OperationWatch(f.cmd.Context(), client.OperationWatchInput{OperationID: t.OperationID}, func(report client.TransferReport) error {
		t = report.Operation
		bar.show(t)
		return nil
	})
	return t, err
}

// printTransfer prints how a transfer ended, and returns its failure.
func printTransfer(cmd *cobra.Command, t client.Transfer) error {
	var err error
	switch {
	case cmdio.WantsJSON(cmd):
		err = cmdio.PrintJSON(cmd.OutOrStdout(), t)
	case t.Succeeded:
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n", text.Visible(t.Destination), t.Message)
	}
	if !t.Succeeded {
		return abi.Errorf(abi.Code(t.ErrorCode), "%s", t.Message)
	}
	return err
}
