package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/install"
	"github.com/spf13/cobra"
)

// developFeature is serve --dev.
func developFeature() feature {
	var dirs []string
	return feature{
		flags: func(serve *cobra.Command) {
			serve.Flags().StringArrayVar(&dirs, "dev", nil, "run the plugin in this `folder` with the grants that it asks for now, and reload it on change")
		},
		start: func(ctx context.Context, s *station.Station) error {
			ctx, stop := context.WithCancel(ctx)
			var sessions sync.WaitGroup
			s.OnClose(func() {
				stop()
				sessions.Wait()
			})
			for _, dir := range dirs {
				opened := make(chan error, 2)
				sessions.Go(func() { opened <- developInHost(ctx, s.Registry, dir, func() { opened <- nil }) })
				if err := <-opened; err != nil {
					return fmt.Errorf("--dev %s: %w", dir, err)
				}
			}
			return nil
		},
	}
}

// developInHost calls opened once the folder shows as loading.
func developInHost(ctx context.Context, r *registry.Registry, dir string, opened func()) error {
	path, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	request := registry.Request{Operation: "plugins.develop", Input: registry.MustEncode(map[string]string{"path": path})}
	return r.Subscribe(ctx, registry.TheOwner, request, func(value json.RawMessage) error {
		var step install.Step
		if err := json.Unmarshal(value, &step); err != nil {
			return err
		}
		switch step.Step {
		case "loading":
			opened()
		case "failed":
			r.Log.Error(describeStep(dir, step))
		default:
			r.Log.Info(describeStep(dir, step))
		}
		return nil
	})
}

func describeStep(dir string, step install.Step) string {
	switch step.Step {
	case "loaded":
		return "loaded " + strings.Join(step.PluginIDs, ", ") + " from " + dir
	case "waiting":
		return dir + " asks for more, and waits for the owner"
	case "failed":
		return dir + " did not load: " + step.Error
	}
	return step.Step + " " + dir
}
