package host

import (
	"github.com/patchbay-host/patchbay/internal/guard/rules"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

// State is whether a loaded plugin gets work.
type State string

// The states.
const (
	Active      State = "active"
	Unavailable State = "unavailable" // by its probe, or for want of a setting
	Suspended   State = "suspended"
)

// Status is a snapshot of a loaded plugin.
type Status struct {
	ID       string `json:"id"`
	Version  string `json:"version"`
	State    State  `json:"state"`
	Reason   string `json:"reason,omitempty"`
	ResumeAt string `json:"resumeAt,omitempty"`
	Required bool   `json:"required,omitempty"`
	// The counts run from when the plugin was loaded.
	Overruns        int   `json:"overruns"`
	Restarts        int   `json:"restarts"`
	QueuedEvents    int   `json:"queuedEvents"`
	DroppedEvents   int   `json:"droppedEvents"`
	DroppedLogLines int   `json:"droppedLogLines"`
	CPUMs           int64 `json:"cpuMs"`
	// CPUPercent is its recent use of one core. Throttled means that its events
	// and timers have lately had to wait, since it used more than its share.
	CPUPercent  int  `json:"cpuPercent"`
	Throttled   bool `json:"throttled,omitempty"`
	MemoryBytes int  `json:"memoryBytes"`

	Manifest  *manifests.Manifest `json:"-"`
	Principal *registry.Principal `json:"-"`
	// Rules is nil unless it is a plugin of rules.
	Rules *rules.Set `json:"-"`
	// Settings has the defaults filled in, and a secret as its placeholder.
	// Treat it as read-only.
	Settings map[string]string `json:"-"`
}

// Plugins describes the loaded plugins, in turn order.
func (h *Host) Plugins() []Status {
	statuses := []Status{}
	for _, s := range h.lineup.Load().participants {
		if s.plugin != nil {
			status := s.plugin.status()
			status.Required = s.Required
			statuses = append(statuses, status)
		}
	}
	return statuses
}

func (p *plugin) status() Status {
	s := Status{ID: p.id, Version: p.manifest.Version, Manifest: p.manifest, Principal: p.principal, Rules: p.rules, Settings: *p.settings.Load()}
	p.health.describe(&s)
	s.Reason = p.host.registry.EvidentSecrets.Mask(p.reporter.mask(s.Reason))
	p.usage.describe(&s)
	s.MemoryBytes = p.host.memory.sizeOf(p)
	s.QueuedEvents, s.DroppedEvents = p.mailbox.counts()
	s.DroppedLogLines = int(p.reporter.droppedLines.Load())
	return s
}
