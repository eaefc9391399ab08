package authorcmd

import (
	"context"
	"strings"
	"time"

	"github.com/patchbay-host/patchbay/internal/author/rehearsal"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/mtp"
)

// rehearsalConfig describes a throwaway host: it has no home, and no real shell or network.
func rehearsalConfig() (station.Config, error) {
	engine, err := program.ScriptEngine()
	if err != nil {
		return station.Config{}, err
	}
	return station.Config{Catalogue: program.Catalogue(), CacheDir: station.DefaultCacheDir(), ScriptEngine: engine}, nil
}

// rehearse opens a throwaway host, whose echo assistant answers under agentID.
func rehearse(ctx context.Context, agentID string, devices ...mtp.Bus) (*rehearsal.Rehearsal, error) {
	config, err := rehearsalConfig()
	if err != nil {
		return nil, err
	}
	config.Devices.Buses = devices
	return rehearsal.Open(ctx, config, agentID)
}

// settleLimit bounds each wait for plugins, since one can stay busy for ever.
const settleLimit = time.Minute

// parseSettings reads the values of --set.
func parseSettings(assignments []string) (map[string]string, error) {
	settings := map[string]string{}
	for _, setting := range assignments {
		key, value, ok := strings.Cut(setting, "=")
		if !ok {
			return nil, cmdio.Usagef("--set %s has no value; write KEY=VALUE", setting)
		}
		settings[key] = value
	}
	return settings, nil
}

// pause waits for d, or until ctx ends.
func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
