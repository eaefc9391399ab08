package ownercmd

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/internal/wiring/config"
	"github.com/patchbay-host/patchbay/internal/wiring/launch"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// Checkpoints is patchbay checkpoints.
func Checkpoints() *cobra.Command {
	cmd := &cobra.Command{Use: "checkpoints", Short: "List what assistants' calls changed in this workspace (owner)", Args: cobra.NoArgs}
	asJSON := cmdio.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		list, err := askOfCheckpoints[client.CheckpointsListOutput](cmd, "checkpoints.list", client.CheckpointsListInput{Folder: currentFolder()})
		if err != nil {
			return err
		}
		w := cmd.OutOrStdout()
		if *asJSON {
			return cmdio.PrintJSON(w, list)
		}
		for _, c := range list.Checkpoints {
			cmdio.PrintCheckpoint(w, c)
		}
		if list.Off {
			fmt.Fprintf(w, "Checkpoints are off, under [checkpoints] in %s.\n", config.FileName)
		} else if len(list.Checkpoints) == 0 {
			fmt.Fprintf(w, "No call has changed anything in %s; patchbay hooks status says which assistants are connected.\n", text.Visible(list.Workspace))
		}
		return nil
	}
	cmd.AddCommand(checkpointsDiff())
	return cmd
}

func checkpointsDiff() *cobra.Command {
	cmd := &cobra.Command{Use: "diff ID", Short: "Show what one call changed, with secrets masked (owner)", Args: cobra.ExactArgs(1)}
	asJSON := cmdio.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		diff, err := askOfCheckpoints[client.CheckpointsDiffOutput](cmd, "checkpoints.diff", client.CheckpointsDiffInput{Folder: currentFolder(), ID: args[0]})
		if err != nil {
			return err
		}
		w := cmd.OutOrStdout()
		if *asJSON {
			return cmdio.PrintJSON(w, diff)
		}
		cmdio.PrintCheckpoint(w, diff.Checkpoint)
		for _, file := range diff.Files {
			cmdio.PrintFileDiff(w, file)
		}
		if diff.MoreFiles > 0 {
			fmt.Fprintf(w, "\nAnd %d more files.\n", diff.MoreFiles)
		}
		return nil
	}
	return cmd
}

// currentFolder takes the shell's word for one that is gone, since a call may have deleted it.
func currentFolder() string {
	folder, _ := os.Getwd()
	if folder == "" {
		return os.Getenv("PWD")
	}
	withoutLinks, _ := filepath.EvalSymlinks(folder)
	return cmp.Or(withoutLinks, folder)
}

// askOfCheckpoints asks the host, or else opens its home for just this question.
func askOfCheckpoints[Out any](cmd *cobra.Command, operation string, input any) (out Out, err error) {
	c, err := hostconn.DialOwner(cmd)
	if errors.Is(err, hostconn.ErrNoHost) {
		return askWithoutHost[Out](cmd, operation, input)
	} else if err != nil {
		return out, err
	}
	defer c.Close()
	err = c.Invoke(cmd.Context(), client.Desktop(), client.Host, operation, input, &out)
	return out, err
}

func askWithoutHost[Out any](cmd *cobra.Command, operation string, input any) (out Out, err error) {
	home, _ := client.Home() // the dial has found it
	if launch.IsNew(home) {
		return out, fmt.Errorf("no host has run in %s, so there are no checkpoints; start with patchbay setup", home)
	}
	file, err := config.Load(home)
	if err != nil {
		return out, err
	}
	s, err := station.OpenForUndo(cmd.Context(), station.Config{Catalogue: program.Catalogue(), Home: home, Checkpoints: &file.Checkpoints})
	if err != nil {
		return out, err
	}
	out, err = registry.Ask[Out](cmd.Context(), s.Registry, registry.TheOwner, operation, input)
	return out, cmp.Or(err, s.Close())
}
