package cli

import (
	"cmp"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/mtp/transfer"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

func accessCommands() []*cobra.Command {
	show := ownerCommand(&cobra.Command{Use: "show", Short: "Show Agent Access", Args: cobra.NoArgs}, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		return showAnswer(cmd, c, "access.get", nil, func(a transfer.Access) { printAccess(cmd.OutOrStdout(), a) })
	})
	on := newAccessChange("on", "Turn Agent Access on", func() (transfer.AccessChange, error) { return transfer.AccessChange{Enabled: new(true)}, nil })
	off := newAccessChange("off", "Turn Agent Access off, and keep its lists", func() (transfer.AccessChange, error) { return transfer.AccessChange{Enabled: new(false)}, nil })

	var rights transfer.AccessChange
	unattended := newAccessChange("unattended", "Say what needs no approval; whatever is not named needs it again", func() (transfer.AccessChange, error) { return rights, nil })
	rights.UnattendedTransfers = unattended.Flags().Bool("transfers", false, "new files and folders")
	rights.UnattendedReplacements = unattended.Flags().Bool("replacements", false, "replacing files too; it counts only with --transfers")

	return []*cobra.Command{
		show, on, off, unattended,
		newAccessList("allow", "Allow actions and folders", func(list transfer.AccessList) transfer.AccessChange { return transfer.AccessChange{Allow: list} }),
		newAccessList("revoke", "Take actions and folders away", func(list transfer.AccessList) transfer.AccessChange { return transfer.AccessChange{Revoke: list} }),
	}
}

func newAccessChange(use, short string, change func() (transfer.AccessChange, error)) *cobra.Command {
	return ownerCommand(&cobra.Command{Use: use, Short: short, Args: cobra.NoArgs}, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		input, err := change()
		if err != nil {
			return err
		}
		return showAnswer(cmd, c, "access.change", input, func(a transfer.Access) { printAccess(cmd.OutOrStdout(), a) })
	})
}

func newAccessList(use, short string, as func(transfer.AccessList) transfer.AccessChange) *cobra.Command {
	var list transfer.AccessList
	var destinations []string
	var storage *string
	cmd := newAccessChange(use, short, func() (none transfer.AccessChange, err error) {
		if len(list.Actions)+len(list.Sources)+len(list.Downloads)+len(destinations) == 0 {
			return none, usagef("name an --action, a --source, a --download or a --destination")
		}
		if slices.Contains(list.Actions, "all") {
			list.Actions = agentMethodNames()
		}
		for _, action := range list.Actions {
			if !slices.Contains(agentMethodNames(), action) {
				return none, usagef("there is no action %q; did you mean %s?", action, text.Nearest(action, agentMethodNames()))
			}
		}
		for _, folders := range [][]string{list.Sources, list.Downloads} {
			for i := range folders {
				if folders[i], err = localPath(folders[i]); err != nil {
					return none, err
				}
			}
		}
		for _, path := range destinations {
			list.Destinations = append(list.Destinations, transfer.Root{Storage: *storage, Path: path})
		}
		return as(list), nil
	})
	cmd.Flags().StringSliceVar(&list.Actions, "action", nil, "a `method` of patchbay agent, or all")
	cmd.Flags().StringArrayVar(&list.Sources, "source", nil, "a local `folder` whose files may be sent")
	cmd.Flags().StringArrayVar(&list.Downloads, "download", nil, "a local `folder` that may receive downloads")
	cmd.Flags().StringArrayVar(&destinations, "destination", nil, "a `path` in the storage that may be read and written")
	storage = storageFlag(cmd)
	return cmd
}

// localPath is a path as the host needs it. An empty one, as from an unset
// variable, must not come to mean the working directory.
func localPath(path string) (string, error) {
	if path == "" {
		return "", usagef("a local path is empty")
	}
	return filepath.Abs(path)
}

func printAccess(w io.Writer, a transfer.Access) {
	title := "Agent Access is off; patchbay access on turns it on."
	if a.Enabled {
		title = "Agent Access is on."
	}
	var destinations []string
	for _, root := range a.Destinations {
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
	printSection(w, title, []string{
		row("Actions", a.Actions...), row("Sources", a.Sources...), row("Downloads", a.Downloads...), row("Destinations", destinations...), row("You approve", asks),
	}, func(row string) string { return row })
}
