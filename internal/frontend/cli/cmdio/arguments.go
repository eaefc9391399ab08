package cmdio

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
)

// Argument returns the optional argument at index n, or "".
func Argument(args []string, n int) string {
	if n < len(args) {
		return args[n]
	}
	return ""
}

// LocalPath is a path as the host needs it. An empty one, as from an unset
// variable, must not come to mean the working directory.
func LocalPath(path string) (string, error) {
	if path == "" {
		return "", Usagef("a local path is empty")
	}
	return filepath.Abs(path)
}

// StorageFlag adds --storage to a command about a USB device.
func StorageFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("storage", "sdCard", "the storage's `role`, such as internal or installer, or its name")
}

// EventFields reads the fields of a board's event, each written as KEY=VALUE.
func EventFields(words []string) (map[string]string, error) {
	fields := map[string]string{}
	for _, word := range words {
		key, value, ok := strings.Cut(word, "=")
		if !ok {
			return nil, Usagef("the field %q has no value; write KEY=VALUE", word)
		}
		if _, given := fields[key]; given {
			return nil, Usagef("the field %q is given twice", key)
		}
		fields[key] = value
	}
	return fields, nil
}
