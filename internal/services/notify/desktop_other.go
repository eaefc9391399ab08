//go:build !linux

package notify

import (
	"context"
	"os/exec"
	"runtime"
)

// The words come as arguments, so they are never read as script.
const script = `on run argv
	display notification (item 2 of argv) with title (item 1 of argv)
end run`

// OnDesktop shows a notice in the Notification Centre of macOS.
func OnDesktop(ctx context.Context, n Notice) error {
	if runtime.GOOS != "darwin" {
		return ErrNoDesktop
	}
	return exec.CommandContext(ctx, "/usr/bin/osascript", "-e", script, "--", n.heading(), n.Text).Run()
}

// HasDesktop cannot tell, since a Mac that runs CI shows notices to nobody.
func HasDesktop(context.Context) bool { return false }
