package cli

import (
	"fmt"
	"os/exec"
	"runtime"

	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

func newConsole() *cobra.Command {
	cmd := &cobra.Command{
		Use: "console", Short: "Open the console in a browser", Args: cobra.NoArgs,
		Long: "Open the console in a browser, with a link that works once.\nFrom another computer, forward the console's port with ssh -L and use --print.",
	}
	printOnly := cmd.Flags().Bool("print", false, "print the link, and open nothing")
	return ownerCommand(cmd, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		return showAnswer(cmd, c, "console.link", nil, func(link struct{ URL string }) {
			if fmt.Fprintln(cmd.OutOrStdout(), link.URL); !*printOnly {
				browse(cmd, link.URL)
			}
		})
	})
}

// browse asks the desktop to open a link that has been printed.
func browse(cmd *cobra.Command, link string) {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	browser := exec.Command(opener, link)
	if err := browser.Start(); err != nil {
		warn(cmd, fmt.Errorf("no browser could be started (%w); open the link yourself", err))
		return
	}
	go func() { _ = browser.Wait() }() // it may be the browser itself, and stay
}
