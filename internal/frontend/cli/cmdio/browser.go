package cmdio

import (
	"fmt"
	"os/exec"
	"runtime"

	"github.com/spf13/cobra"
)

// Browse asks the desktop to open a link that has been printed.
func Browse(cmd *cobra.Command, link string) {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	browser := exec.Command(opener, link)
	if err := browser.Start(); err != nil {
		Warn(cmd, fmt.Errorf("no browser could be started (%w); open the link yourself", err))
		return
	}
	go func() { _ = browser.Wait() }() // it may be the browser itself, and stay
}
