package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"syscall"

	"github.com/patchbay-host/patchbay/internal/frontend/console"
	"github.com/patchbay-host/patchbay/internal/wiring/config"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

func consoleFeature() feature {
	var address string
	return feature{
		flags: func(serve *cobra.Command) {
			serve.Flags().StringVar(&address, "console-listen", "", "the console's loopback `ADDR`, such as 127.0.0.1:8790")
		},
		start: func(_ context.Context, s *station.Station) error {
			file, err := config.Load(s.Config.Home)
			if err != nil {
				return err
			}
			_, err = console.Serve(s, cmp.Or(address, file.Listen.Console))
			if errors.Is(err, syscall.EADDRINUSE) && address == "" { // everything else works without it
				s.Registry.Log.Warn("the console is off; choose another address with --console-listen", "error", err)
				return nil
			}
			return err
		},
	}
}

func init() {
	devFeatures = append(devFeatures, func() feature { return playground(openPlayground) })
	demoFeatures = append(demoFeatures, func() feature {
		return playground(func(cmd *cobra.Command, link func() string) {
			// Added now, it follows every other scene.
			demoScenes = append(demoScenes, func(ctx context.Context, d *demo) error {
				fmt.Fprintln(d.narration)
				for _, name := range demoPlugins { // the later scenes have unloaded them
					if err := d.loadNamed(ctx, name); err != nil {
						return err
					}
				}
				openPlayground(cmd, link)
				fmt.Fprintln(cmd.ErrOrStderr(), "Press Ctrl+C to stop.")
				<-ctx.Done()
				return nil
			})
		})
	})
}

// playground adds --console to a command that has a throwaway host.
func playground(open func(cmd *cobra.Command, link func() string)) feature {
	var cmd *cobra.Command
	var wanted bool
	return feature{
		flags: func(c *cobra.Command) {
			cmd = c
			cmd.Flags().BoolVar(&wanted, "console", false, "open the console in a browser, at the virtual board")
		},
		start: func(_ context.Context, s *station.Station) error {
			if !wanted {
				return nil
			}
			c, err := console.Serve(s, "127.0.0.1:0")
			if err == nil {
				open(cmd, func() string { return c.Link("/boards") })
			}
			return err
		},
	}
}

func openPlayground(cmd *cobra.Command, link func() string) {
	// A link works once, so the browser and the reader each get their own.
	fmt.Fprintln(cmd.ErrOrStderr(), "The console is at", link())
	browse(cmd, link())
}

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
