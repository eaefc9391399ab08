package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/patchbay-host/patchbay/board"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

func addBoardCommands(root *cobra.Command) {
	group(root, "board", "Pair desk boards, or simulate one").AddCommand(newBoardPair(), newBoardList(), newBoardForget(), newBoardSim())
	group(root, "theme", "Manage the themes that boards can apply").AddCommand(newThemeAdd(), newThemeList(), newThemeApply(), newThemeRemove())
}

func newBoardPair() *cobra.Command {
	cmd := &cobra.Command{Use: "pair", Short: "Let a board ask to be paired, and compare its six digits", Args: cobra.NoArgs}
	noWait := cmd.Flags().Bool("no-wait", false, "only open pairing; answer with patchbay approve")
	return ownerCommand(cmd, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		window, err := askHost[board.Window](cmd.Context(), c, "boards.openPairing", nil)
		if err != nil {
			return err
		}
		if window.Address == "" {
			warn(cmd, errors.New("the host is not listening for boards, so only one on a serial port can reach it; patchbay logs says why"))
		} else if window.LoopbackOnly {
			warn(cmd, fmt.Errorf("the host listens on loopback only (%s), so a board on the network cannot reach it; for one, restart with patchbay serve --lan", window.Address))
		}
		closes, err := time.Parse(time.RFC3339, window.ClosesAt)
		switch {
		case err != nil:
			return err
		case *noWait && wantsJSON(cmd):
			return printJSON(cmd.OutOrStdout(), window)
		case *noWait:
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "Pairing is open for %s. A board's request will show in patchbay approvals.\n", time.Until(closes).Round(time.Second))
			return err
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "Pairing is open for %s. Choose this host on the board.\n", time.Until(closes).Round(time.Second))
		if err = pairNext(cmd, c, closes); err != nil { // nobody is left to compare the digits
			ctx, cancel := context.WithTimeout(context.WithoutCancel(cmd.Context()), program.Catalogue().Bounds().OperationTimeout)
			defer cancel()
			_, _ = askHost[board.Window](ctx, c, "boards.closePairing", nil) // it closes by itself too
		}
		return err
	})
}

// pairNext asks the owner about the first board that applies.
func pairNext(cmd *cobra.Command, c *client.Client, closes time.Time) error {
	ctx, cancel := context.WithDeadline(cmd.Context(), closes)
	defer cancel()
	var request approval.Request
	err := followHost(ctx, c, "approvals.watch", nil, func(list approvalList) error {
		if at := slices.IndexFunc(list.Approvals, func(r approval.Request) bool { return r.Kind == approval.Pairing }); at >= 0 && request.ID == "" {
			request = list.Approvals[at]
			cancel()
		}
		return nil
	})
	if request.ID == "" {
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return errors.New("no board asked to be paired; patchbay doctor checks how boards can reach this host")
		}
		return err
	}
	printRequest(cmd.ErrOrStderr(), request)
	answer, err := interview(cmd.Context(), cmd, request, decision{ID: request.ID, Approve: true})
	if err != nil {
		return err
	}
	answer.ID = request.ID
	if err = decide(cmd, c, answer); err == nil && !answer.Approve {
		return exitError{code: exitFailure}
	}
	return err
}

func newBoardList() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the paired boards", Args: cobra.NoArgs}
	return ownerCommand(cmd, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		return showAnswer(cmd, c, "boards.paired", nil, func(list board.PairedList) {
			if len(list.Boards) == 0 {
				fmt.Fprintln(cmd.OutOrStdout(), "No board is paired; pair one with patchbay board pair.")
			}
			printSection(cmd.OutOrStdout(), "Paired boards", list.Boards, func(b board.Paired) string {
				presence := strings.TrimSuffix("offline, last seen "+b.LastSeenAt, ", last seen ")
				if b.Online {
					presence = "online"
				}
				return b.ID + "\t" + text.Line(b.Name) + "\t" + presence
			})
		})
	})
}

func newBoardForget() *cobra.Command {
	cmd := &cobra.Command{Use: "forget ID", Short: "Unpair a board, at once", Args: cobra.ExactArgs(1)}
	cmd.ValidArgsFunction = completeFirst(dialOwner, func(cmd *cobra.Command, c *client.Client) (ids []string) {
		list, _ := askHost[board.PairedList](cmd.Context(), c, "boards.paired", nil)
		for _, b := range list.Boards {
			ids = append(ids, cobra.CompletionWithDesc(b.ID, text.Line(b.Name)))
		}
		return ids
	})
	return ownerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		return showAnswer(cmd, c, "boards.forget", map[string]string{"deviceId": args[0]}, func(registry.None) {
			fmt.Fprintf(cmd.OutOrStdout(), "Forgot board %s.\n", args[0])
		})
	})
}

func newThemeAdd() *cobra.Command {
	cmd := &cobra.Command{Use: "add DIR", Short: "Install the theme in a folder", Args: cobra.ExactArgs(1)}
	name := cmd.Flags().String("name", "", "the theme's name (default: the folder's)")
	replace := cmd.Flags().Bool("replace", false, "replace a theme of that name")
	return ownerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		path, err := filepath.Abs(args[0])
		if err != nil {
			return err
		}
		input := map[string]any{"path": path, "replace": *replace}
		if *name != "" {
			input["name"] = *name
		}
		return showAnswer(cmd, c, "themes.add", input, func(theme board.Theme) {
			fmt.Fprintf(cmd.OutOrStdout(), "Added theme %s. Switch a board to it with: patchbay theme apply %[1]s BOARD\n", theme.Name)
		})
	})
}

func newThemeList() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the installed themes", Args: cobra.NoArgs}
	return clientCommand(cmd, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		return showAnswer(cmd, c, "themes.list", nil, func(list struct{ Themes []board.Theme }) {
			if len(list.Themes) == 0 {
				fmt.Fprintln(cmd.OutOrStdout(), "No themes; add one with patchbay theme add.")
			}
			printSection(cmd.OutOrStdout(), "Themes", list.Themes, func(t board.Theme) string { return t.Name + "\t" + text.Line(t.Title) })
		})
	})
}

func newThemeApply() *cobra.Command {
	cmd := &cobra.Command{
		Use: "apply NAME BOARD", Short: "Switch a board to a theme, which restarts it", Args: cobra.ExactArgs(2),
		Long: "Switch a board to a theme, which restarts it. NAME is one from patchbay theme list, or default.\nBOARD is an id from patchbay board list.",
	}
	return ownerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		command := map[string]any{"name": "theme.apply", "fields": map[string]string{"name": args[0]}}
		return showAnswer(cmd, c, "boards.send", map[string]any{"deviceId": args[1], "command": command}, func(board.Command) {
			fmt.Fprintf(cmd.OutOrStdout(), "Queued theme %s for board %s, which restarts when it takes it.\n", args[0], args[1])
		})
	})
}

func newThemeRemove() *cobra.Command {
	cmd := &cobra.Command{Use: "remove NAME", Short: "Delete an installed theme", Args: cobra.ExactArgs(1)}
	return ownerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		return showAnswer(cmd, c, "themes.remove", map[string]string{"name": args[0]}, func(registry.None) {
			fmt.Fprintf(cmd.OutOrStdout(), "Removed theme %s.\n", args[0])
		})
	})
}
