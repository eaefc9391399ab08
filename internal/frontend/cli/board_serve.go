package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/patchbay-host/patchbay/board"
	"github.com/patchbay-host/patchbay/board/voice"
	"github.com/patchbay-host/patchbay/board/wire"
	"github.com/patchbay-host/patchbay/internal/clock"
	"github.com/patchbay-host/patchbay/internal/serialport"
	"github.com/patchbay-host/patchbay/internal/wiring/config"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/jobs/assistant"
	"github.com/spf13/cobra"
)

// boardService is what config.toml and serve's flags add to a station.
type boardService struct {
	flagged config.Listen
	lan     bool

	file               config.File
	address, discovery string
}

func boardFeature() feature {
	b := &boardService{}
	return feature{flags: b.flags, configure: b.configure, start: b.start, diagnose: diagnoseConfig}
}

func (b *boardService) flags(serve *cobra.Command) {
	serve.Flags().StringVar(&b.flagged.Board, "board-listen", "", "the TCP `address` for boards (default: port 8788)")
	serve.Flags().StringVar(&b.flagged.Discovery, "discovery-listen", "", "the UDP `address` at which boards discover the host (default: port 8789)")
	serve.Flags().BoolVar(&b.lan, "lan", false, "let boards on the local network reach the host")
}

func (b *boardService) configure(c *station.Config) (err error) {
	if err := config.Create(c.Home); err != nil {
		return err
	}
	if b.file, err = config.Load(c.Home); err != nil {
		return err
	}
	listen := &b.file.Listen
	b.file.LAN, listen.Board, listen.Discovery = b.file.LAN || b.lan, cmp.Or(b.flagged.Board, listen.Board), cmp.Or(b.flagged.Discovery, listen.Discovery)
	if b.address, b.discovery, err = b.file.BoardAddresses(); err != nil {
		return err
	}
	for _, project := range b.file.Projects {
		if c.Projects = append(c.Projects, assistant.Project(project)); project.Path == config.Workspace(c.Home) {
			if err := os.MkdirAll(project.Path, 0o700); err != nil {
				return err
			}
		}
	}
	c.Concurrency, c.Boards.Transcriber = b.file.Concurrency, transcriberOf(b.file.Transcriber)
	if c.Assistants, err = assistantsOf(b.file); err != nil {
		return fmt.Errorf("%s: %w", filepath.Join(c.Home, config.FileName), err)
	}
	return nil
}

func assistantsOf(file config.File) (all []assistant.Assistant, _ error) {
	if most := catalogue().Bounds().MaxConcurrentJobs; file.Concurrency < 0 || file.Concurrency > most {
		return nil, fmt.Errorf("concurrency: %d jobs cannot run at once; choose 1 to %d", file.Concurrency, most)
	}
	for _, a := range file.Assistants {
		made, err := assistant.New(assistant.Spec{
			ID: a.ID, Label: a.Label, Kind: a.Kind, Command: a.Command, Args: a.Args, Probe: a.Probe,
			Model: a.Model, Env: a.Env, TimeLimit: a.TimeLimit.Duration, HandOff: a.HandOff,
		}, catalogue(), clock.Real{})
		if err != nil {
			return nil, err
		}
		all = append(all, made)
	}
	return all, nil
}

func transcriberOf(t config.Transcriber) board.Transcriber {
	switch {
	case len(t.Command) > 0:
		return voice.Command{Words: t.Command, Limits: catalogue()}
	case t.URL != "":
		return voice.Endpoint{URL: t.URL, Model: t.Model, Language: t.Language, APIKey: os.Getenv(t.APIKeyEnv), Limits: catalogue()}
	}
	return nil
}

func (b *boardService) start(ctx context.Context, s *station.Station) error {
	hostname, _ := os.Hostname() // the server has a name to fall back on
	boards := b.file.Boards
	server := wire.NewServer(wire.Config{
		Registry: s.Registry, Hub: s.Boards, Roster: s.Roster, Revision: s.Jobs.Revision,
		Name: cmp.Or(boards.Name, hostname), Locale: boards.Locale, PublicNames: boards.PublicNames,
	})
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	var serving sync.WaitGroup
	s.OnClose(func() {
		stop()
		serving.Wait()
	})
	run := func(serve func() error) {
		serving.Go(func() {
			if err := serve(); err != nil {
				s.Registry.Log.Error("boards can no longer reach the host", "error", err)
			}
		})
	}
	serving.Go(func() { server.ServePorts(ctx, portsOf(boards)) })
	s.SetFact("boardAddress", "")
	s.SetFact("discoveryAddress", "")

	listener, err := net.Listen(familyOf("tcp", b.address), b.address)
	if err != nil {
		return b.cannotListen(s, err, b.file.Listen.Board, "board")
	}
	s.SetFact("boardAddress", listener.Addr().String())
	s.Roster.SetAddress(listener.Addr().String(), config.Loopback(listener.Addr().String()))
	run(func() error { return server.ServeTCP(ctx, listener) })

	conn, err := net.ListenPacket(familyOf("udp", b.discovery), b.discovery)
	if err != nil {
		return b.cannotListen(s, err, b.file.Listen.Discovery, "discovery")
	}
	s.SetFact("discoveryAddress", conn.LocalAddr().String())
	run(func() error {
		return server.ServeDiscovery(ctx, conn.(*net.UDPConn), listener.Addr().(*net.TCPAddr).Port)
	})
	return nil
}

// familyOf keeps 0.0.0.0 to IPv4, which is all that boards speak. Go would also
// listen on IPv6, where a computer may be reachable from the whole Internet.
func familyOf(network, address string) string {
	if address[0] == '[' {
		return network
	}
	return network + "4"
}

// cannotListen lets a host whose owner has not asked for boards do without them,
// so that a second host can run on one computer.
func (b *boardService) cannotListen(s *station.Station, err error, chosen, key string) error {
	err = fmt.Errorf("%w; choose another address with --%s-listen, or listen.%[2]s in %s", err, key, config.FileName)
	if chosen != "" || b.file.LAN || !errors.Is(err, syscall.EADDRINUSE) {
		return err
	}
	s.Registry.Log.Warn("boards cannot reach this host", "error", err)
	return nil
}

func portsOf(boards config.Boards) (ports wire.Ports) {
	for _, port := range boards.Serial {
		ports.Named = append(ports.Named, serialport.Port(port))
	}
	if boards.ScanUSB {
		ports.Find = serialport.Find
	}
	return ports
}
