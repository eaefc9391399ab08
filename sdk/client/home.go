package client

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// Home returns the host's folder: $PATCHBAY_HOME, or else the platform's folder
// for state.
func Home() (string, error) {
	if home := os.Getenv("PATCHBAY_HOME"); home != "" {
		return filepath.Abs(home)
	}
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		return filepath.Join(state, "patchbay"), nil
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("%w; set PATCHBAY_HOME", err)
	}
	if runtime.GOOS == "darwin" {
		return filepath.Join(user, "Library", "Application Support", "patchbay"), nil
	}
	return filepath.Join(user, ".local", "state", "patchbay"), nil
}

// Socket returns where a home's host answers clients. It has a folder of its
// own, so that a sandboxed agent can be given that and nothing else.
func Socket(home string) string { return filepath.Join(home, "agent", "control.sock") }
