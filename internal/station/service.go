package station

import (
	"context"

	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/registry"
)

// ServiceConfig describes what a long-running host adds.
type ServiceConfig struct{}

type serviceParts struct{}

func (s *Station) openService(context.Context) error { return nil }

func (s *Station) keepRun(registry.HookRun) {}

func (s *Station) keepLine(host.LogLine) {}
