package ownercmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/patchbay-host/patchbay/registry/approval"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// BoardPair is patchbay board pair.
func BoardPair() *cobra.Command {
	cmd := &cobra.Command{Use: "pair", Short: "Let a board ask to be paired, and compare its six digits", Args: cobra.NoArgs}
	noWait := cmd.Flags().Bool("no-wait", false, "only open pairing; answer with patchbay approve")
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		plugged, _ := c.BoardsDongles(cmd.Context()) // an older host has no such list, and can pair all the same
		printDongles(cmd.ErrOrStderr(), plugged.Dongles)
		window, err := c.BoardsOpenPairing(cmd.Context())
		if err != nil {
			return err
		}
		warnIfUnreachable(cmd, window)
		closes, err := time.Parse(time.RFC3339, window.ClosesAt)
		if err != nil {
			return err
		}
		left := time.Until(closes).Round(time.Second)
		switch {
		case *noWait && cmdio.WantsJSON(cmd):
			return cmdio.PrintJSON(cmd.OutOrStdout(), window)
		case *noWait:
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "Pairing is open for %s. A board's request will show in patchbay approvals.\n", left)
			return err
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "Pairing is open for %s. Choose this host on the board.\n", left)
		if err := pairNext(cmd, c, closes); err != nil {
			closePairing(cmd.Context(), c) // nobody is left to compare the digits
			return err
		}
		return nil
	})
}

func warnIfUnreachable(cmd *cobra.Command, window client.PairingWindow) {
	if window.Address == "" {
		cmdio.Warn(cmd, errors.New("the host is not listening for boards, so only one on a serial port can reach it; patchbay logs says why"))
	} else if window.LoopbackOnly {
		cmdio.Warn(cmd, fmt.Errorf("the host listens on loopback only (%s), so a board on the network cannot reach it; for one, restart with patchbay serve --lan", window.Address))
	}
}

// pairNext asks the owner about the first board that applies.
func pairNext(cmd *cobra.Command, c *client.Client, closes time.Time) error {
	request, err := awaitPairingRequest(cmd.Context(), c, closes)
	if err != nil {
		return err
	}
	hostconn.PrintRequest(cmd.ErrOrStderr(), request)
	decision := client.ApprovalsDecideInput{ID: request.ID}
	if err := hostconn.Interview(cmd.Context(), cmd, request, &decision); err != nil {
		return err
	}
	if err := decide(cmd, c, decision); err != nil {
		return err
	}
	if !decision.Approve {
		return cmdio.ExitError{Code: cmdio.ExitFailure}
	}
	return nil
}

func awaitPairingRequest(ctx context.Context, c *client.Client, closes time.Time) (client.Approval, error) {
	ctx, cancel := context.WithDeadline(ctx, closes)
	defer cancel()
	var found client.Approval
	errFound := errors.New("found")
	err := c.ApprovalsWatch(ctx, func(list client.ApprovalsWatchOutput) error {
		for _, request := range list.Approvals {
			if request.Kind == string(approval.Pairing) {
				found = request
				return errFound
			}
		}
		return nil
	})
	switch {
	case errors.Is(err, errFound):
		return found, nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return client.Approval{}, errors.New("no board asked to be paired; patchbay doctor checks how boards can reach this host")
	}
	return client.Approval{}, cmp.Or(err, client.ErrClosed) // the stream has no end of its own
}

// closePairing works even after an interrupt has ended ctx.
func closePairing(ctx context.Context, c *client.Client) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), program.Catalogue().Bounds().OperationTimeout)
	defer cancel()
	_, _ = c.BoardsClosePairing(ctx) // it closes by itself too
}
