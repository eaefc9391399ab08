package ownercmd

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// BoardList is patchbay board list.
func BoardList() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the paired boards and the sources", Args: cobra.NoArgs}
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		return hostconn.ShowAnswer(cmd, c, "boards.paired", nil, func(list client.BoardsPairedOutput) {
			if len(list.Boards) == 0 {
				fmt.Fprintln(cmd.OutOrStdout(), "No board is paired; pair one with patchbay board pair, or add any button with patchbay board add.")
			}
			cmdio.PrintSection(cmd.OutOrStdout(), "Paired boards", list.Boards, func(b client.PairedBoard) string {
				return b.ID + "\t" + text.Line(b.Name) + "\t" + presence(b) + "\t" + role(b)
			})
		})
	})
}

func presence(b client.PairedBoard) string {
	switch {
	case b.Online:
		return "online"
	case b.LastSeenAt == "":
		return "offline"
	}
	return "offline, last seen " + b.LastSeenAt
}

func role(b client.PairedBoard) string {
	var parts []string
	if b.Source {
		parts = append(parts, "source of "+strings.Join(b.Events, ", "))
	}
	if b.Trusted {
		parts = append(parts, "answers questions")
	}
	return strings.Join(parts, "; ")
}

// BoardTrust is patchbay board trust.
func BoardTrust() *cobra.Command {
	cmd := &cobra.Command{Use: "trust ID", Short: "Let a board or source answer assistants' questions", Args: cobra.ExactArgs(1), ValidArgsFunction: completeBoards}
	off := cmd.Flags().Bool("off", false, "take that back")
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		return hostconn.ShowAnswer(cmd, c, "boards.trust", client.BoardsTrustInput{DeviceID: args[0], Trusted: !*off}, func(struct{}) {
			if *off {
				fmt.Fprintf(cmd.OutOrStdout(), "Board %s no longer answers questions.\n", args[0])
				return
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Board %s now answers assistants' questions: boot.double approves, and boot.triple denies.\n", args[0])
			fmt.Fprintln(cmd.OutOrStdout(), "Whoever has its token, or can press it, can do the same.")
		})
	})
}

// BoardDongle is patchbay board dongle.
func BoardDongle() *cobra.Command {
	cmd := &cobra.Command{Use: "dongle", Short: "Show the name and password of each dongle's hotspot", Args: cobra.NoArgs}
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		return hostconn.ShowAnswer(cmd, c, "boards.dongles", nil, func(list client.BoardsDonglesOutput) {
			if len(list.Dongles) == 0 {
				fmt.Fprintln(cmd.OutOrStdout(), "No dongle has said hello, which takes up to 5 s. Plug one in, and in config.toml set scan_usb = true under [boards], or name its port.")
			}
			printDongles(cmd.OutOrStdout(), list.Dongles)
		})
	})
}

func printDongles(w io.Writer, dongles []client.Dongle) {
	cmdio.PrintSection(w, "Join the board to a dongle's hotspot", dongles, func(d client.Dongle) string {
		return text.Visible(d.Hotspot) + "\tpassword " + text.Visible(d.Password) + "\ton " + text.Visible(d.Port)
	})
}

// BoardForget is patchbay board forget.
func BoardForget() *cobra.Command {
	cmd := &cobra.Command{Use: "forget ID", Short: "Unpair a board, or remove a source, at once", Args: cobra.ExactArgs(1), ValidArgsFunction: completeBoards}
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		return hostconn.ShowAnswer(cmd, c, "boards.forget", client.BoardsForgetInput{DeviceID: args[0]}, func(struct{}) {
			fmt.Fprintf(cmd.OutOrStdout(), "Forgot board %s.\n", args[0])
		})
	})
}

var completeBoards = hostconn.CompleteFirst(hostconn.DialOwner, func(ctx context.Context, c *client.Client) (ids []string) {
	list, _ := c.BoardsPaired(ctx) // a failure offers nothing
	for _, b := range list.Boards {
		ids = append(ids, cobra.CompletionWithDesc(b.ID, text.Line(b.Name)))
	}
	return ids
})
