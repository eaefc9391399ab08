package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/mtp/transfer"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// filesCall is a files command at work on one storage. At a terminal it acts
// as the owner, and anywhere else under Agent Access.
type filesCall struct {
	cmd    *cobra.Command
	client *client.Client
	owner  bool
	// input names the storage, and pins the connection.
	input map[string]any
}

func filesCommand(cmd *cobra.Command, run func(*filesCall, []string) error) *cobra.Command {
	socketFlag(cmd)
	jsonFlag(cmd)
	label, device := storageFlag(cmd), cmd.Flags().String("device-id", "", "the `device`, when several are connected")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		defer func() { adviseOnFiles(err) }()
		c, owner, err := dialAsEither(cmd)
		if err != nil {
			return err
		}
		defer c.Close()
		status, err := askHost[transfer.Status](cmd.Context(), c, "device.status", map[string]string{"deviceId": *device})
		if err != nil {
			return err
		}
		if !status.Device.Connected {
			return abi.Errorf(transfer.NoDevice, "no device is connected").Next("plug one in, and run patchbay device connect")
		}
		var offered []string
		for _, storage := range status.Storages {
			if storage.Is(*label) {
				return run(&filesCall{cmd, c, owner, map[string]any{"deviceId": status.Device.ID, "connectionId": status.Device.ConnectionID, "storageId": storage.ID}}, args)
			}
			offered = append(offered, fmt.Sprintf("%s (%q)", storage.Role, storage.Name))
		}
		return fmt.Errorf("the device has no storage %q; --storage takes the role or name of: %s", *label, cmp.Or(strings.Join(offered, ", "), "none, so unlock the device"))
	}
	return cmd
}

// adviseOnFiles replaces advice that is about the methods and ids of patchbay
// agent, which the files commands do not have.
func adviseOnFiles(err error) {
	switch refusal, ok := errors.AsType[*abi.Error](err); {
	case !ok:
	case refusal.Details["missing"] == "path":
		refusal.NextAction = "see what is there with patchbay files ls; letter case matters"
	case refusal.NextAction == transfer.NextActions[transfer.BadRequest]:
		refusal.NextAction = ""
	}
}

// devicePath takes a path as people type it. The host refuses what has .. in it.
func devicePath(typed string) string { return "/" + strings.Trim(typed, "/") }

func newFilesList() *cobra.Command {
	cmd := &cobra.Command{Use: "ls [PATH]", Short: "List a folder of the device", Args: cobra.MaximumNArgs(1)}
	return filesCommand(cmd, func(f *filesCall, args []string) error {
		files, omitted := []transfer.File{}, 0
		f.input["path"] = devicePath(strings.Join(args, ""))
		for more := true; more; {
			page, err := askHost[transfer.Page](cmd.Context(), f.client, "files.list", f.input)
			if err != nil {
				return err
			}
			files, omitted = append(files, page.Files...), page.Pagination.Omitted
			more, f.input["offset"] = page.Pagination.Truncated, page.Pagination.NextOffset
		}
		if wantsJSON(cmd) {
			return printJSON(cmd.OutOrStdout(), map[string]any{"files": files, "omittedInvalidNames": omitted})
		}
		for _, file := range files {
			size, name := "?", text.Visible(file.Name)
			if file.Type == "directory" {
				size, name = "", name+"/"
			} else if file.Size != nil {
				size = text.Size(*file.Size)
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%10s  %s\n", size, name)
		}
		if omitted > 0 {
			warn(cmd, fmt.Errorf("%d entries are not shown, since their names are not valid", omitted))
		}
		return nil
	})
}

func newPush() *cobra.Command {
	cmd := &cobra.Command{Use: "push SOURCE [FOLDER]", Short: "Send a file or a folder into a folder of the device", Args: cobra.RangeArgs(1, 2)}
	kind := cmd.Flags().String("kind", "", "layeredfs, to merge the source's atmosphere/ into the SD card's")
	return transferCommand(cmd, func(f *filesCall, source, folder string) (err error) {
		if source, err = localPath(source); err != nil {
			return err
		}
		f.input["source"], f.input["destination"] = source, devicePath(into(folder, filepath.Base(source)))
		if *kind != "" {
			f.input["kind"] = *kind
		}
		if *kind == "layeredfs" {
			f.input["destination"] = devicePath(folder)
		}
		return nil
	})
}

func newPull() *cobra.Command {
	cmd := &cobra.Command{Use: "pull PATH [FOLDER]", Short: "Fetch a file or a folder of the device into a local folder", Args: cobra.RangeArgs(1, 2)}
	return transferCommand(cmd, func(f *filesCall, source, folder string) (err error) {
		f.input["direction"], f.input["source"] = "download", devicePath(source)
		f.input["destination"], err = localPath(into(cmp.Or(folder, "."), path.Base(devicePath(source))))
		return err
	})
}

// into puts name in folder, unless folder ends in it already. A slash at the end says to do so anyway.
func into(folder, name string) string {
	if _, last := path.Split(folder); last == name {
		return folder
	}
	return strings.TrimSuffix(folder, "/") + "/" + name
}

func transferCommand(cmd *cobra.Command, aim func(f *filesCall, source, folder string) error) *cobra.Command {
	verify := cmd.Flags().String("verify", "listing", "sha256 reads every file back")
	yes := cmd.Flags().BoolP("yes", "y", false, "at a terminal, replace files without asking")
	return filesCommand(cmd, func(f *filesCall, args []string) error {
		if err := aim(f, args[0], strings.Join(args[1:], "")); err != nil {
			return err
		}
		f.input["verify"] = *verify
		planned, err := askHost[transfer.Report](cmd.Context(), f.client, "transfer.plan", f.input)
		if err != nil {
			return err
		}
		if err := f.review(planned.Plan, *yes); err != nil {
			return err
		}
		started, err := askHost[transfer.Report](context.WithoutCancel(cmd.Context()), f.client, "transfer.commit", map[string]any{"planId": planned.PlanID, "confirm": true})
		if err != nil {
			return err
		}
		return f.seeThrough(*started.Operation)
	})
}

// review shows what is worth knowing. The host does not ask the owner about
// their own replacements, so this does.
func (f *filesCall) review(plan *transfer.Plan, yes bool) error {
	if plan.RequiresConfirmation && f.owner { // the request shows all of it
		return nil
	}
	for _, warning := range plan.Warnings {
		fmt.Fprintln(f.cmd.ErrOrStderr(), "Warning:", text.Visible(warning))
	}
	for _, conflict := range plan.Conflicts {
		fmt.Fprintln(f.cmd.ErrOrStderr(), "Replaces", text.Visible(path.Join(plan.Destination, conflict)))
	}
	if len(plan.Conflicts) == 0 || !f.owner || yes {
		return nil
	}
	answer, err := askLine(f.cmd.Context(), f.cmd, "Go ahead? [y/N] ")
	if err == nil && !saysYes(answer) {
		err = errors.New("nothing was transferred")
	}
	return err
}

// seeThrough follows a transfer to its end, and cancels it if the command is interrupted.
func (f *filesCall) seeThrough(t transfer.Transfer) error {
	ctx, id := f.cmd.Context(), map[string]string{"operationId": t.ID}
	err := f.getApproval(t)
	if err == nil {
		bar := newProgressBar(f.cmd.ErrOrStderr(), t)
		err = followHost(ctx, f.client, "operation.watch", id, func(report transfer.Report) error {
			t = *report.Operation
			bar.show(t)
			return nil
		})
		bar.close()
	}
	if ctx.Err() != nil {
		_, err = askHost[transfer.Report](context.WithoutCancel(ctx), f.client, "operation.cancel", id)
	}
	switch {
	case err != nil:
		return exitError{exitFailure, fmt.Errorf("operation %s may carry on: %w", t.ID, err)}
	case ctx.Err() != nil:
		return ctx.Err()
	case wantsJSON(f.cmd):
		err = printJSON(f.cmd.OutOrStdout(), t)
	case t.Succeeded:
		_, err = fmt.Fprintf(f.cmd.OutOrStdout(), "%s: %s\n", text.Visible(t.Destination), t.Message)
	}
	if !t.Succeeded {
		return abi.Errorf(t.ErrorCode, "%s", t.Message)
	}
	return err
}

func (f *filesCall) getApproval(t transfer.Transfer) error {
	if !t.Awaiting {
		return nil
	}
	if !f.owner {
		fmt.Fprintln(f.cmd.ErrOrStderr(), "Waiting for the owner, who can see the request with patchbay approvals.")
		return nil
	}
	list, err := askHost[approvalList](f.cmd.Context(), f.client, "approvals.list", nil)
	for _, request := range list.Approvals {
		var about struct{ OperationID string }
		if json.Unmarshal(request.Details, &about) != nil || about.OperationID != t.ID {
			continue
		}
		printRequest(f.cmd.ErrOrStderr(), request)
		var d decision
		if d, err = interview(f.cmd.Context(), f.cmd, request, decision{ID: request.ID}); err == nil {
			_, err = askHost[json.RawMessage](f.cmd.Context(), f.client, "approvals.decide", d)
		}
	}
	return err
}
