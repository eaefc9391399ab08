package station

import (
	"context"
	"encoding/json"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/base/clock"
	"github.com/patchbay-host/patchbay/internal/jobs"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
	"github.com/patchbay-host/patchbay/registry/install"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// provideOverview registers the operations that show the host as a whole, and
// the one by which its owner decides.
func (s *Station) provideOverview() {
	r := s.Registry
	r.ProvideCancellable("host.status", snapshot(s.status))
	r.ProvideCancellable("targets.list", snapshot(s.targets))
	r.ProvideCancellable("targets.watch", s.snapshots(registry.OffersChanged, func() any { return nil }))
	r.ProvideCancellable("denials.list", snapshot(s.denials))
	r.ProvideCancellable("approvals.list", snapshot(s.waiting))
	r.ProvideCancellable("approvals.watch", s.watchApprovals)
	r.Provide("approvals.decide", registry.Typed(s.decide))
	r.Provide("host.backup", registry.Typed(s.backUp))
	r.Provide("jobs.wait", registry.Typed(s.waitForJob))
}

func snapshot(take func() any) registry.Handler {
	return registry.Typed(func(context.Context, *registry.Call, registry.None) (any, error) { return take(), nil })
}

// snapshots streams one at once, and another after each burst of events on topic.
func (s *Station) snapshots(topic string, take func() any) registry.Handler {
	return registry.TypedStream(func(ctx context.Context, _ *registry.Call, _ registry.None, emit func(any) error) error {
		changed := make(chan struct{}, 1)
		defer s.Registry.Listen(func(event registry.Event) {
			if event.Topic == topic {
				select {
				case changed <- struct{}{}:
				default:
				}
			}
		})()
		for {
			if err := emit(take()); err != nil {
				return err
			}
			select {
			case <-changed:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	})
}

func statusOf(p install.Plugin) client.PluginStatus {
	return client.PluginStatus{ID: p.ID, Version: p.Version, State: p.State, Reason: p.Reason, Required: p.Required, GuardsNothing: p.GuardsNothing}
}

func (s *Station) status() any {
	running := map[string]host.Status{}
	for _, p := range s.Host.Plugins() {
		running[p.ID] = p
	}
	plugins := append([]client.PluginStatus{}, s.ownerRulesStatus()...)
	for _, p := range s.plugins.Plugins() {
		status, usage := statusOf(p), running[p.ID]
		status.CPUMs, status.CPUPercent, status.Throttled = usage.CPUMs, int64(usage.CPUPercent), usage.Throttled
		status.MemoryBytes = int64(usage.MemoryBytes)
		plugins = append(plugins, status)
	}
	plugins = append(plugins, s.Policies.PluginStatuses()...)
	status := s.hostFacts()
	status["plugins"], status["approvals"] = plugins, len(s.Approvals.List())
	status["exceptions"], status["pauses"] = s.guard.Exceptions()
	s.addCheckpoints(status)
	s.addTroubles(status)
	return status
}

func (s *Station) targets() any {
	targets := []map[string]string{}
	for _, t := range s.Registry.Targets() {
		targets = append(targets, map[string]string{
			"deviceID": t.Device, "deviceName": t.DeviceName, "appBundleID": t.App, "appName": t.AppName, "status": "connected",
		})
	}
	return map[string]any{"targets": targets}
}

type denial struct {
	Caller    *registry.Principal `json:"caller"`
	Operation string              `json:"operation"`
	Error     *abi.Error          `json:"error"`
	LastAt    string              `json:"lastAt"`
	Count     int                 `json:"count"`
}

func (s *Station) denials() any {
	denials := []denial{}
	for _, d := range s.Registry.Denials() {
		denials = append(denials, denial{d.Caller, d.Operation, d.Error, clock.Stamp(d.Last), d.Count})
	}
	encoded := registry.MustEncode(map[string]any{"denials": denials})
	return json.RawMessage(s.Registry.AllSecrets.MaskJSON(string(encoded)))
}

func (s *Station) watchApprovals(ctx context.Context, call *registry.Call) (registry.Result, error) {
	defer s.Approvals.Attend(approval.Present)()
	return s.snapshots(approval.Changed, s.waiting)(ctx, call)
}

func (s *Station) waiting() any { return map[string]any{"approvals": s.Approvals.List()} }

type decision struct {
	ID, Choice           string
	Approve, KeepStorage bool
	Withhold             []string
}

func (s *Station) decide(_ context.Context, _ *registry.Call, in decision) (registry.None, error) {
	return registry.None{}, s.Approvals.Decide(in.ID, approval.Decision{Approved: in.Approve, Withhold: in.Withhold, Choice: in.Choice, KeepStorage: in.KeepStorage})
}

func (s *Station) waitForJob(ctx context.Context, _ *registry.Call, in struct{ ID string }) (jobs.Job, error) {
	trace, err := s.Jobs.Wait(ctx, in.ID)
	return trace.Job, err
}
