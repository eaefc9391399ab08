package ownercmd

import (
	"cmp"
	"io"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// AccessShow is patchbay access show.
func AccessShow() *cobra.Command {
	cmd := &cobra.Command{Use: "show", Short: "Show Agent Access", Args: cobra.NoArgs}
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		return hostconn.ShowAnswer(cmd, c, "access.get", nil, func(a client.AgentAccess) { printAccess(cmd.OutOrStdout(), a) })
	})
}

// AccessOn is patchbay access on.
func AccessOn() *cobra.Command {
	cmd := &cobra.Command{Use: "on", Short: "Turn Agent Access on", Args: cobra.NoArgs}
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		return changeAccess(cmd, c, client.AccessChangeInput{Enabled: new(true)})
	})
}

// AccessOff is patchbay access off.
func AccessOff() *cobra.Command {
	cmd := &cobra.Command{Use: "off", Short: "Turn Agent Access off, and keep its lists", Args: cobra.NoArgs}
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		return changeAccess(cmd, c, client.AccessChangeInput{Enabled: new(false)})
	})
}

// AccessUnattended is patchbay access unattended.
func AccessUnattended() *cobra.Command {
	cmd := &cobra.Command{Use: "unattended", Short: "Say what needs no approval; whatever is not named needs it again", Args: cobra.NoArgs}
	transfers := cmd.Flags().Bool("transfers", false, "new files and folders")
	replacements := cmd.Flags().Bool("replacements", false, "replacing files too; it counts only with --transfers")
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		return changeAccess(cmd, c, client.AccessChangeInput{UnattendedTransfers: transfers, UnattendedReplacements: replacements})
	})
}

// AccessAllow is patchbay access allow, whose actions are agentMethods.
func AccessAllow(agentMethods []string) *cobra.Command {
	cmd := &cobra.Command{Use: "allow", Short: "Allow actions and folders", Args: cobra.NoArgs}
	flags := addRightsFlags(cmd)
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		rights, err := flags.rights(agentMethods)
		if err != nil {
			return err
		}
		return changeAccess(cmd, c, client.AccessChangeInput{Allow: rights})
	})
}

// AccessRevoke is patchbay access revoke, whose actions are agentMethods.
func AccessRevoke(agentMethods []string) *cobra.Command {
	cmd := &cobra.Command{Use: "revoke", Short: "Take actions and folders away", Args: cobra.NoArgs}
	flags := addRightsFlags(cmd)
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		rights, err := flags.rights(agentMethods)
		if err != nil {
			return err
		}
		return changeAccess(cmd, c, client.AccessChangeInput{Revoke: rights})
	})
}

func changeAccess(cmd *cobra.Command, c *client.Client, change client.AccessChangeInput) error {
	return hostconn.ShowAnswer(cmd, c, "access.change", change, func(a client.AgentAccess) { printAccess(cmd.OutOrStdout(), a) })
}

func printAccess(w io.Writer, a client.AgentAccess) {
	title := "Agent Access is off; patchbay access on turns it on."
	if a.Enabled {
		title = "Agent Access is on."
	}
	var destinations []string
	for _, root := range a.DestinationRoots {
		destinations = append(destinations, root.Path+" on "+root.Storage)
	}
	asks := "every transfer"
	switch {
	case a.UnattendedTransfers && a.UnattendedReplacements:
		asks = "writes to NAND"
	case a.UnattendedTransfers:
		asks = "replacements, and writes to NAND"
	case a.UnattendedReplacements:
		asks += " (--replacements counts only with --transfers)"
	}
	row := func(label string, values ...string) string {
		return label + "\t" + text.Visible(cmp.Or(strings.Join(values, ", "), "none"))
	}
	cmdio.PrintRows(w, title, []string{
		row("Actions", a.AllowedActions...),
		row("Sources", a.SourceRoots...),
		row("Downloads", a.DownloadRoots...),
		row("Destinations", destinations...),
		row("You approve", asks),
	})
}
