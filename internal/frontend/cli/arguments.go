package cli

import (
	"path/filepath"

	"github.com/spf13/cobra"
)

// argument returns the optional argument at index n, or "".
func argument(args []string, n int) string {
	if n < len(args) {
		return args[n]
	}
	return ""
}

// localPath is a path as the host needs it. An empty one, as from an unset
// variable, must not come to mean the working directory.
func localPath(path string) (string, error) {
	if path == "" {
		return "", usagef("a local path is empty")
	}
	return filepath.Abs(path)
}

// storageFlag adds --storage to a command about a USB device.
func storageFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("storage", "sdCard", "the storage's `role`, such as internal or installer, or its name")
}
