package clientcmd

import (
	"fmt"
	"io"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// FilesList is patchbay files ls.
func FilesList() *cobra.Command {
	cmd := &cobra.Command{Use: "ls [PATH]", Short: "List a folder of the device", Args: cobra.MaximumNArgs(1)}
	return filesCommand(cmd, func(f *filesCall, args []string) error {
		files, omitted, err := f.listAll(devicePath(cmdio.Argument(args, 0)))
		if err != nil {
			return err
		}
		if cmdio.WantsJSON(cmd) {
			return cmdio.PrintJSON(cmd.OutOrStdout(), map[string]any{"files": files, "omittedInvalidNames": omitted})
		}
		for _, file := range files {
			printFile(cmd.OutOrStdout(), file)
		}
		if omitted > 0 {
			cmdio.Warn(cmd, fmt.Errorf("%d entries are not shown, since their names are not valid", omitted))
		}
		return nil
	})
}

// listAll reads every page of a folder. It also returns how many entries the
// host has left out for their names.
func (f *filesCall) listAll(folder string) (files []client.DeviceFile, omitted int64, err error) {
	input := client.FilesListInput{DeviceID: f.device.DeviceID, ConnectionID: f.device.ConnectionID, StorageID: &f.storageID, Path: folder}
	files = []client.DeviceFile{}
	for {
		page, err := f.client.FilesList(f.cmd.Context(), input)
		if err != nil {
			return nil, 0, err
		}
		files = append(files, page.Files...)
		if !page.Pagination.Truncated {
			return files, page.Pagination.OmittedInvalidNames, nil
		}
		input.Offset = &page.Pagination.NextOffset
	}
}

func printFile(w io.Writer, file client.DeviceFile) {
	name := text.Visible(file.Name)
	size := "?"
	if file.Type == "directory" {
		name += "/"
		size = ""
	} else if file.SizeBytes != nil {
		size = text.Size(*file.SizeBytes)
	}
	fmt.Fprintf(w, "%10s  %s\n", size, name)
}
