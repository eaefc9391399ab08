package hostcmd

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/patchbay-host/patchbay/board/sim"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

type simOptions struct {
	config                                sim.Config
	url, discover, serial, pty, recording string
}

// BoardSim is patchbay board sim.
func BoardSim() *cobra.Command {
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
	cmdio.JSONFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("url", "discover", "serial", "pty")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return o.run(cmd) }
	return cmd
}

func (o simOptions) run(cmd *cobra.Command) (err error) {
	o.config.DeviceID = strings.ToLower(o.config.DeviceID)
	if id, err := hex.DecodeString(o.config.DeviceID); err != nil || len(id) != 6 {
		return cmdio.Usagef("--id takes 12 hex digits")
	}
	if o.config.Interval <= 0 {
		return cmdio.Usagef("--interval takes a time above zero, such as 200ms")
	}
	if o.recording != "" {
		o.config.Recording, err = os.ReadFile(o.recording)
		if err != nil {
			return err
		}
	}
	if err := o.attachFlash(cmd); err != nil {
		return err
	}
	link, unplug, err := o.link(cmd)
	if err != nil {
		return err
	}
	defer unplug()
	o.config.Link = link
	return operate(cmd, sim.New(o.config), o.config.Name+" "+o.config.DeviceID)
}

// attachFlash keeps the board's memory in the home, so that it stays paired.
func (o *simOptions) attachFlash(cmd *cobra.Command) error {
	home, err := client.Home()
	if err != nil {
		return err
	}
	path := filepath.Join(home, "sim", o.config.DeviceID+".json")
	saved, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err == nil {
		if err := json.Unmarshal(saved, &o.config.Memory); err != nil {
			return fmt.Errorf("%s: %w; delete it, and pair again", path, err)
		}
	}
	o.config.Remember = func(memory sim.Memory) {
		document, _ := json.Marshal(memory) // three strings
		if err := os.WriteFile(path, document, 0o600); err != nil {
			cmdio.Warn(cmd, err)
		}
	}
	return os.MkdirAll(filepath.Dir(path), 0o700)
}
