package host

import (
	"slices"

	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/registry"
)

// A confined plugin is in no lineup. So it gets no event, question or call that is
// not addressed to it, and nobody can find it by its id.

type confined struct{ plugin *plugin }

// StartConfined is Start for such a plugin, under a name that no installed one
// can have. It is for the plugins of a repository's policy.
func (h *Host) StartConfined(pkg *Package, name string, options Options) (pipeline.Running, error) {
	options.confinedAs = name
	p, err := h.start(pkg, options, h.admitConfined)
	if err != nil {
		return nil, err
	}
	p.courier.greet()
	return confined{p}, nil
}

func (h *Host) admitConfined(p *plugin) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		return errClosed()
	}
	h.confined[p] = true
	return nil
}

func (c confined) Offer(event registry.Event) { c.plugin.courier.offer(news{Event: event}) }

func (c confined) State() (state, reason string) {
	status := c.plugin.status()
	return string(status.State), status.Reason
}

func (c confined) Stop() {
	c.plugin.stop()
	h := c.plugin.host
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.confined, c.plugin)
}

// withConfined puts a question's own plugins after the installed ones. Of twins it
// keeps one: the confined one, for its settings, unless the owner requires the other.
func (h *Host) withConfined(installed []participant, own []pipeline.Confined) []participant {
	if len(own) == 0 {
		return installed
	}
	all := slices.Clone(installed)
	for _, c := range own {
		s := h.participantOf(c)
		twin := slices.IndexFunc(all, func(other participant) bool {
			return c.Twin != "" && other.plugin != nil && other.plugin.principal.Source == c.Twin
		})
		switch {
		case twin < 0 || s.plugin == nil:
			all = append(all, s)
		case !all[twin].Required:
			all[twin] = s
		}
	}
	return all
}

func (h *Host) participantOf(c pipeline.Confined) participant {
	running, isRunning := c.Running.(confined)
	if !isRunning {
		return participant{Expected: c.Expected, reporter: h.newReporter(c.ID)}
	}
	s := participant{Expected: c.Expected, plugin: running.plugin, reporter: running.plugin.reporter}
	if running.plugin.rules != nil {
		s.rules = running.plugin.rules
	}
	return s
}
