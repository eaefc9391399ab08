package daemon

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// runDevFolders runs the plugin in each folder, and reloads it on change. It
// returns once they all show as loading.
func runDevFolders(ctx context.Context, s *station.Station, dirs []string) error {
	for _, dir := range dirs {
		opened := make(chan error, 2) // room for the start and the end; only the first is read
		runUntilClosed(ctx, s, func(ctx context.Context) {
			opened <- develop(ctx, s.Registry, dir, func() { opened <- nil })
		})
		if err := <-opened; err != nil {
			return fmt.Errorf("--dev %s: %w", dir, err)
		}
	}
	return nil
}

// develop logs what happens to one folder, until ctx ends.
func develop(ctx context.Context, r *registry.Registry, dir string, onLoading func()) error {
	path, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	request := registry.Request{Operation: "plugins.develop", Input: registry.MustEncode(client.PluginsDevelopInput{Path: path})}
	return r.Subscribe(ctx, registry.TheOwner, request, func(value json.RawMessage) error {
		var step client.PluginsDevelopOutput
		if err := json.Unmarshal(value, &step); err != nil {
			return err
		}
		switch step.Step {
		case "loading":
			onLoading()
		case "failed":
			r.Log.Error(DescribeDevStep(dir, step))
		default:
			r.Log.Info(DescribeDevStep(dir, step))
		}
		return nil
	})
}

// DescribeDevStep says what has happened to a folder that a host is running.
func DescribeDevStep(dir string, step client.PluginsDevelopOutput) string {
	switch step.Step {
	case "loaded":
		loaded := "loaded " + strings.Join(step.PluginIDs, ", ") + " from " + dir
		return strings.Join(append([]string{loaded}, step.Warnings...), "\nwarning: ")
	case "waiting":
		return dir + " asks for more, and waits for the owner"
	case "failed":
		return dir + " did not load: " + step.Error
	}
	return step.Step + " " + dir
}
