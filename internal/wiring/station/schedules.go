package station

import (
	"context"

	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/services/schedule"
)

func (s *Station) openSchedules(ctx context.Context) error {
	stop, err := schedule.Open(ctx, s.Registry, schedule.Config{Store: s.Store, Plugins: s.scheduledPlugins})
	if err == nil {
		s.OnClose(stop)
	}
	return err
}

func (s *Station) scheduledPlugins() (plugins []schedule.Plugin) {
	for _, p := range s.Host.Plugins() {
		if p.State == host.Active {
			plugins = append(plugins, schedule.Plugin{Principal: p.Principal, Declared: p.Manifest.Schedules})
		}
	}
	return plugins
}
