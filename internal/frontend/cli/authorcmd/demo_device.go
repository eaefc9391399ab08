package authorcmd

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/patchbay-host/patchbay/mtp/sim"
)

// demoDevice is a simulator in a temporary folder, which also holds what is sent to it.
type demoDevice struct {
	*sim.Device
	dir string
}

func newDemoDevice() (demoDevice, error) {
	dir, err := os.MkdirTemp("", "patchbay-demo")
	if err != nil {
		return demoDevice{}, err
	}
	device, err := sim.New(dir, 1, sim.Quirks{})
	if err != nil {
		return demoDevice{}, errors.Join(err, os.RemoveAll(dir))
	}
	return demoDevice{device, dir}, nil
}

func (d demoDevice) remove() { _ = os.RemoveAll(d.dir) }

// stock makes a folder to send, and slows the device to about the pace of USB 2.
func (d demoDevice) stock() (source string, err error) {
	d.SetHooks(sim.Hooks{Moved: func(int64) { time.Sleep(30 * time.Millisecond) }}) // for each mebibyte
	if err := os.Mkdir(filepath.Join(d.dir, "sd", "switch"), 0o755); err != nil {
		return "", err
	}
	source = filepath.Join(d.dir, "homebrew")
	if err := os.Mkdir(source, 0o755); err != nil {
		return "", err
	}
	for _, name := range []string{"game.nro", "music.pak", "textures.pak"} {
		path := filepath.Join(source, name)
		if err := os.WriteFile(path, []byte(name), 0o644); err != nil {
			return "", err
		}
		if err := os.Truncate(path, 12<<20); err != nil {
			return "", err
		}
	}
	return source, nil
}
