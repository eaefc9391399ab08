package cli

import (
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/creack/pty"
	"github.com/patchbay-host/patchbay/board/sim"
	"github.com/patchbay-host/patchbay/internal/serialport"
	"github.com/spf13/cobra"
	"golang.org/x/term"
)

type simOptions struct {
	config                                sim.Config
	url, discover, serial, pty, recording string
}

func newBoardSim() *cobra.Command {
	var o simOptions
	cmd := &cobra.Command{
		Use: "sim", Short: "Run a virtual board, with its screen and button in the terminal", Args: cobra.NoArgs,
		Long: "Run a virtual board that speaks the firmware's protocol. It discovers the running host, unless told how to\n" +
			"reach one, and asks to be paired: answer with patchbay board pair in another terminal.\n\nKeys: " + simKeys,
	}
	flags := cmd.Flags()
	flags.StringVar(&o.url, "url", "", "reach the host at this `address`, as if typed into the board")
	flags.StringVar(&o.discover, "discover", "", "send discovery to this UDP `address`")
	flags.StringVar(&o.serial, "serial", "", "reach the host through this serial `port`")
	flags.StringVar(&o.pty, "pty", "", "make a serial port for the host to open, linked at this `path`")
	flags.StringVar(&o.config.DeviceID, "id", "020000000001", "the board's id, 12 hex digits")
	flags.StringVar(&o.config.Name, "name", "Simulator", "the board's name")
	flags.DurationVar(&o.config.Interval, "interval", sim.FirmwareInterval, "the sleep between poll cycles")
	flags.BoolVar(&o.config.Older, "older", false, "be the older firmware, which raises boot.long and takes 11 commands")
	flags.StringVar(&o.recording, "wav", "", "the `file` that the microphone hears (default: silence)")
	jsonFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("url", "discover", "serial", "pty")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return o.run(cmd) }
	return cmd
}

func (o simOptions) run(cmd *cobra.Command) (err error) {
	o.config.DeviceID = strings.ToLower(o.config.DeviceID)
	if id, err := hex.DecodeString(o.config.DeviceID); err != nil || len(id) != 6 {
		return usagef("--id takes 12 hex digits")
	}
	if o.config.Interval <= 0 {
		return usagef("--interval takes a time above zero, such as 200ms")
	}
	if o.recording != "" {
		if o.config.Recording, err = os.ReadFile(o.recording); err != nil {
			return err
		}
	}
	if err := o.attachFlash(cmd); err != nil {
		return err
	}
	var unplug func()
	if o.config.Link, unplug, err = o.link(cmd); err != nil {
		return err
	}
	defer unplug()
	return operate(cmd, sim.New(o.config), o.config.Name+" "+o.config.DeviceID)
}

// attachFlash keeps the board's memory in the home, so that it stays paired.
func (o *simOptions) attachFlash(cmd *cobra.Command) error {
	home, err := homeDir()
	if err != nil {
		return err
	}
	path := filepath.Join(home, "sim", o.config.DeviceID+".json")
	if document, err := os.ReadFile(path); err == nil {
		if err := json.Unmarshal(document, &o.config.Memory); err != nil {
			return fmt.Errorf("%s: %w; delete it, and pair again", path, err)
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	o.config.Remember = func(memory sim.Memory) {
		document, _ := json.Marshal(memory) // three strings
		if err := os.WriteFile(path, document, 0o600); err != nil {
			warn(cmd, err)
		}
	}
	return os.MkdirAll(filepath.Dir(path), 0o700)
}

func (o simOptions) link(cmd *cobra.Command) (_ sim.Link, unplug func(), _ error) {
	switch {
	case o.serial != "":
		port, err := serialport.Port{Path: o.serial}.Open()
		if err != nil {
			return nil, nil, err
		}
		return sim.Serial(port), func() { _ = port.Close() }, nil
	case o.pty != "":
		port, unplug, err := linkPTY(o.pty)
		if err != nil {
			return nil, nil, err
		}
		return sim.Serial(port), unplug, nil
	case o.url != "":
		if !strings.Contains(o.url, "://") {
			o.url = "http://" + o.url
		}
		if base, err := url.Parse(o.url); err != nil || base.Host == "" {
			return nil, nil, usagef("--url takes an address such as http://127.0.0.1:8788")
		}
		return sim.Typed(o.url), func() {}, nil
	}
	return sim.LAN(func(ctx context.Context) (string, error) {
		if o.discover != "" {
			return o.discover, nil
		}
		return discoveryAddress(ctx, cmd)
	}), func() {}, nil
}

// discoveryAddress asks the running host, which may have chosen any port.
func discoveryAddress(ctx context.Context, cmd *cobra.Command) (string, error) {
	c, err := dialClient(cmd)
	if err != nil {
		return "", err
	}
	defer c.Close()
	status, err := askHost[struct{ DiscoveryAddress string }](ctx, c, "host.status", nil)
	if status.DiscoveryAddress == "" {
		return "", cmp.Or(err, errors.New("the host is not listening for boards; patchbay logs says why"))
	}
	return strings.Replace(status.DiscoveryAddress, "0.0.0.0:", "127.0.0.1:", 1), nil
}

// linkPTY returns the board's end of a virtual cable. It holds the host's end
// open too, so that the cable outlasts any one host.
func linkPTY(path string) (_ io.ReadWriter, unplug func(), _ error) {
	boardEnd, hostEnd, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	if _, err = term.MakeRaw(int(hostEnd.Fd())); err == nil {
		err = os.Symlink(hostEnd.Name(), path)
	}
	if errors.Is(err, fs.ErrExist) {
		err = fmt.Errorf("%s exists; remove it, or choose another path", path)
	}
	if err != nil {
		return nil, nil, errors.Join(err, boardEnd.Close(), hostEnd.Close())
	}
	return boardEnd, func() { _, _, _ = os.Remove(path), hostEnd.Close(), boardEnd.Close() }, nil
}
