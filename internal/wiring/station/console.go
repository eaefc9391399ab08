package station

import (
	"context"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
)

// SetConsole has console.link answer with what link returns.
func (s *Station) SetConsole(link func() string) { s.consoleLink.Store(&link) }

func (s *Station) provideConsole(context.Context) error {
	s.Registry.Provide("console.link", registry.Typed(s.linkToConsole))
	s.Registry.Provide("console.watch", registry.TypedStream(s.watchEverything))
	return nil
}

func (s *Station) linkToConsole(context.Context, *registry.Call, registry.None) (map[string]string, error) {
	link := s.consoleLink.Load()
	if link == nil {
		return nil, abi.Errorf(abi.OperationUnavailable, "this host has no console").Next("see patchbay logs for why it could not listen")
	}
	return map[string]string{"url": (*link)()}, nil
}

func (s *Station) watchEverything(ctx context.Context, _ *registry.Call, _ registry.None, emit func(registry.None) error) error {
	defer s.Approvals.Attend(approval.Present)()
	changed := make(chan struct{}, 1)
	defer s.Registry.Listen(func(registry.Event) {
		select {
		case changed <- struct{}{}:
		default:
		}
	})()
	for {
		if err := emit(registry.None{}); err != nil {
			return err
		}
		select { // so that a burst of events costs one report
		case <-time.After(s.Registry.Limits.ConsoleRefresh):
		case <-ctx.Done():
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
