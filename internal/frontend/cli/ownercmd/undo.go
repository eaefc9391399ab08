package ownercmd

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// Undo is patchbay undo.
func Undo() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "undo [ID]",
		Short: "Take back an assistant's last call or turn, or all since a checkpoint (owner)",
		Args:  cobra.MaximumNArgs(1),
	}
	turn := cmd.Flags().Bool("turn", false, "take back all of the last turn, and not only its last call")
	paths := cmd.Flags().StringArray("path", nil, "take back only this file or folder, given by its `PATH`; may be repeated")
	force := cmd.Flags().Bool("force", false, "also overwrite what somebody else has changed since")
	yes := cmd.Flags().Bool("yes", false, "do not ask")
	cmdio.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request := client.CheckpointsUndoInput{Folder: currentFolder(), Turn: turn, Force: force}
		if len(args) > 0 {
			request.Since = args[0]
		}
		if len(args) > 0 && args[0] == "" { // as from an unset variable, which must not mean the last call
			return cmdio.Usagef("the ID is empty; patchbay checkpoints lists them")
		}
		for _, path := range *paths {
			if path == "" {
				return cmdio.Usagef("--path is empty; name a file or a folder")
			}
			if !filepath.IsAbs(path) {
				path = filepath.Join(request.Folder, path)
			}
			request.Paths = append(request.Paths, path)
		}
		return undo(cmd, request, *yes)
	}
	return cmd
}

func undo(cmd *cobra.Command, request client.CheckpointsUndoInput, yes bool) error {
	plan, err := askOfCheckpoints[client.UndoPlan](cmd, "checkpoints.plan", request)
	if err != nil {
		return err
	}
	w := cmd.OutOrStdout()
	if cmdio.WantsJSON(cmd) {
		w = cmd.ErrOrStderr()
	}
	cmdio.PrintUndoPlan(w, plan)
	if len(plan.Steps) == 0 && len(plan.Left) == 0 {
		return errors.New("there is nothing that can be taken back; patchbay checkpoints lists what each call changed")
	}
	if len(plan.Steps) == 0 {
		fmt.Fprintln(w, "Nothing was taken back.")
		return printJSONIfWanted(cmd, plan)
	}
	if !yes {
		agreed, err := cmdio.Confirm(cmd.Context(), cmd, "Undo?")
		if err != nil {
			return err
		}
		if !agreed {
			return errors.New("nothing was undone")
		}
	}

	request.Digest = plan.Digest
	done, err := askOfCheckpoints[client.UndoPlan](cmd, "checkpoints.undo", request)
	if err != nil {
		return err
	}
	if done.ID != "" {
		fmt.Fprintf(w, "Undone. To take that back: patchbay undo %s\n", done.ID)
	}
	if done.Failed > 0 {
		cmdio.PrintLeft(w, done)
		err = fmt.Errorf("%d of the paths could not be taken back; mend the cause, and run the same command again", done.Failed)
	}
	return errors.Join(err, printJSONIfWanted(cmd, done))
}

func printJSONIfWanted(cmd *cobra.Command, plan client.UndoPlan) error {
	if !cmdio.WantsJSON(cmd) {
		return nil
	}
	return cmdio.PrintJSON(cmd.OutOrStdout(), plan)
}
