package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/control"
	"github.com/patchbay-host/patchbay/internal/services/journal"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
	"github.com/spf13/cobra"
)

func newServe() *cobra.Command {
	cmd := &cobra.Command{
		Use: "serve", Short: "Run the host until it is interrupted", Args: cobra.NoArgs,
		Long: "Run the host until it is interrupted. It keeps everything in $PATCHBAY_HOME, prints its log,\nand announces each request that waits for the owner.",
	}
	parts := append(features(), developFeature())
	for _, f := range parts {
		if f.flags != nil {
			f.flags(cmd)
		}
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return serve(cmd, parts) }
	return cmd
}

func serve(cmd *cobra.Command, parts []feature) (err error) {
	ctx, log := cmd.Context(), journal.New(catalogue())
	// The printers outlast the station, to show what it says while closing.
	printing, stopPrinting := context.WithCancel(context.WithoutCancel(ctx))
	var printers sync.WaitGroup
	defer printers.Wait()
	defer stopPrinting()
	printers.Go(func() {
		_ = log.Follow(printing, func(line journal.Line) error { return printLogLine(cmd.ErrOrStderr(), line) })
	})

	s, err := openStation(ctx, log, parts)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	printers.Go(func() { announceApprovals(printing, s.Registry, cmd.ErrOrStderr()) })
	for _, f := range parts {
		if f.start != nil {
			if err := f.start(ctx, s); err != nil {
				return err
			}
		}
	}
	// The client's socket comes last: once that answers, everything does.
	if err := errors.Join(listenAs(s, registry.TheOwner, control.OwnerSocket), listenAs(s, control.Client, control.ClientSocket)); err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "patchbay %s is serving %s\n", version(), s.Config.Home)
	<-ctx.Done()
	return nil
}

func openStation(ctx context.Context, log *journal.Journal, parts []feature) (*station.Station, error) {
	home, err := homeDir()
	if err != nil {
		return nil, err
	}
	if err := control.CheckPath(control.ClientSocket(home)); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(home, 0o700); err != nil {
		return nil, err
	}
	if err := os.Chmod(home, 0o700); err != nil { // it may have been there
		return nil, err
	}
	config := station.Config{
		Catalogue: catalogue(), Home: home, CacheDir: station.DefaultCacheDir(), Log: log.Logger(),
		Service: station.ServiceConfig{Version: version(), Journal: log, GitHubAPI: os.Getenv("PATCHBAY_GITHUB_API")},
	}
	for _, f := range parts {
		if f.configure != nil {
			if err := f.configure(&config); err != nil {
				return nil, err
			}
		}
	}
	return station.Open(ctx, config)
}

func listenAs(s *station.Station, caller *registry.Principal, socket func(home string) string) error {
	server, err := control.Listen(s.Registry, socket(s.Config.Home), caller, version())
	if err == nil {
		s.OnClose(server.Close)
	}
	return err
}

func announceApprovals(ctx context.Context, r *registry.Registry, w io.Writer) {
	announce := eachNew(func(request approval.Request) {
		fmt.Fprintf(w, "Waiting for you: %s\n  patchbay approve %s\n", text.Visible(request.Summary), request.ID)
	})
	_ = r.Subscribe(ctx, registry.TheOwner, registry.Named("approvals.watch"), func(value json.RawMessage) error { // until ctx ends
		var list approvalList
		if err := json.Unmarshal(value, &list); err != nil {
			return err
		}
		return announce(list)
	})
}
