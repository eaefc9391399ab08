package hostcmd

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/patchbay-host/patchbay/internal/base/cores"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/services/journal"
	"github.com/patchbay-host/patchbay/internal/wiring/daemon"
	"github.com/patchbay-host/patchbay/internal/wiring/launch"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/registry/approval"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// Serve is patchbay serve.
func Serve() *cobra.Command {
	cmd := &cobra.Command{
		Use: "serve", Short: "Run the host until it is interrupted", Args: cobra.NoArgs,
		Long: "Run the host until it is interrupted. It keeps everything in $PATCHBAY_HOME, prints its log,\nand announces each request that waits for the owner. It takes the place of a host that a hook has started.",
	}
	var options daemon.Options
	flags := cmd.Flags()
	flags.StringVar(&options.BoardListen, "board-listen", "", "the TCP `address` for boards (default: port 8788)")
	flags.StringVar(&options.DiscoveryListen, "discovery-listen", "", "the UDP `address` at which boards discover the host (default: port 8789)")
	flags.StringVar(&options.ConsoleListen, "console-listen", "", "the console's loopback `ADDR`, such as 127.0.0.1:8790")
	flags.BoolVar(&options.LAN, "lan", false, "let boards on the local network reach the host")
	flags.StringArrayVar(&options.SimulatedDevices, "mtp-sim", nil, "in place of USB, connect a simulated device whose SD card is `DIR`/sd")
	flags.StringArrayVar(&options.DevFolders, "dev", nil, "run the plugin in this `folder` with the grants that it asks for now, and reload it on change")
	flags.BoolVar(&options.Detached, launch.DetachedFlag, false, "")
	_ = flags.MarkHidden(launch.DetachedFlag) // only package launch gives it
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		home, err := client.Home()
		if err != nil {
			return err
		}
		options.Home = home
		return serve(cmd, options)
	}
	return cmd
}

func serve(cmd *cobra.Command, options daemon.Options) error {
	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()
	options.Stop = stop
	cores.AddSpareThreads()
	start, err := beginStart(ctx, options)
	if err != nil {
		return err
	}
	log := journal.Open(program.Catalogue(), options.Home)

	// The printers outlast the station, to show what it says while closing.
	printing, stopPrinting := context.WithCancel(context.WithoutCancel(ctx))
	var printers sync.WaitGroup
	defer printers.Wait()
	defer stopPrinting()
	printers.Go(func() { printLog(printing, log, cmd.ErrOrStderr()) })

	s, err := start.finish(ctx, log)
	if err != nil {
		return err
	}
	printers.Go(func() { announceApprovals(printing, s, cmd.ErrOrStderr()) })
	fmt.Fprintf(cmd.OutOrStdout(), "patchbay %s is serving %s\n", program.Version(), s.Config.Home)
	<-ctx.Done()
	return s.Close()
}

// printLog prints each line of the log, until ctx ends.
func printLog(ctx context.Context, log *journal.Journal, w io.Writer) {
	_ = log.Follow(ctx, func(line client.LogLine) error {
		return cmdio.PrintLogLine(w, client.LogLine{Time: line.Time, Plugin: line.Plugin, Level: line.Level, Text: line.Text})
	})
}

// announceApprovals prints each request as it begins to wait, until ctx ends. A
// service's output is a log, so it has masks; patchbay approve shows the request as it is.
// It does not use approvals.watch, which would count as somebody who can answer.
func announceApprovals(ctx context.Context, s *station.Station, w io.Writer) {
	var shown []approval.Request
	for range s.Approvals.Changes(ctx) {
		waiting := s.Approvals.List()
		for _, request := range waiting {
			if !slices.ContainsFunc(shown, func(other approval.Request) bool { return other.ID == request.ID }) {
				fmt.Fprintf(w, "Waiting for you: %s\n  patchbay approve %s\n", text.Visible(s.Approvals.RecordedSummary(request)), request.ID)
			}
		}
		shown = waiting
	}
}
