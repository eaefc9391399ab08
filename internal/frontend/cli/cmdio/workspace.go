package cmdio

import (
	"cmp"
	"os"

	"github.com/patchbay-host/patchbay/internal/guard/effects"
)

// Workspace returns the one that holds a folder, as a host would find it. For "", that is the current folder.
func Workspace(folder string) (string, error) {
	path, err := LocalPath(cmp.Or(folder, "."))
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(path); err != nil {
		return "", err
	}
	return effects.ThisMachine().Workspace(path), nil
}
