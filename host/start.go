package host

import (
	"slices"
	"strings"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/host/internal/loader"
	"github.com/patchbay-host/patchbay/registry"
)

// Options is what the owner has decided about a plugin.
type Options struct {
	// Source is where the plugin came from; see [registry.Principal].
	Source string
	// Withheld names grants that the manifest asks for and does not get.
	Withheld []string
	Settings map[string]string
	// Stored says that Settings were accepted earlier, perhaps for another
	// version. This version's patterns are then not applied to the secrets.
	Stored bool
	// Replace lets the plugin take the place of a running one with its id.
	// Calls in flight finish on the old one, unless a grant is newly withheld.
	// The old one stays if the new one fails.
	Replace bool

	confinedAs string // see [Host.StartConfined]
}

// Start runs a package, last in the turn pipeline, and takes it over whether
// or not that succeeds. When Start returns, the plugin has been probed.
func (h *Host) Start(pkg *Package, options Options) error {
	_, err := h.start(pkg, options, func(p *plugin) error { return h.admit(p, options.Replace) })
	return err
}

func (h *Host) start(pkg *Package, options Options, admit func(*plugin) error) (*plugin, error) {
	p, err := pkg.beginStart(func() (*plugin, error) { return h.newPlugin(pkg, options) })
	if err != nil {
		return nil, err
	}
	err = h.warmUp(p, options)
	pkg.endStart()
	if p.stopped() {
		err = errStopped(p.id)
	}
	if err == nil {
		err = admit(p)
	}
	if err != nil {
		p.stop()
		return nil, err
	}
	return p, nil
}

// warmUp is the part of a start that runs the plugin's code, and may be slow.
func (h *Host) warmUp(p *plugin, options Options) error {
	// Checked here too, because starting runs the plugin with its grants.
	if _, err := h.find(p.id); err == nil && !options.Replace {
		return errDuplicate(p.id)
	}
	var kept map[string]string
	if options.Stored {
		kept = options.Settings
	}
	if err := p.configure(options.Settings, kept); err != nil {
		return err
	}
	if p.rules != nil {
		return nil
	}
	if err := p.runner.start(); err != nil {
		return loader.EntryProblem(p.manifest, err)
	}
	p.prober.probe()
	return nil
}

// admit gives a started plugin its place, and its work.
func (h *Host) admit(p *plugin, replace bool) error {
	p.courier.greet()
	if err := h.insert(p, replace); err != nil {
		return err
	}
	for _, old := range h.olderVersions(p.id) {
		if old.holdsWhatIsWithheldFrom(p) {
			old.stop()
		}
	}
	h.registry.Desktop().Offer(p.offering())
	h.replayConnections(p)
	return nil
}

func errDuplicate(id string) error {
	return abi.Errorf(abi.InvalidInput, "a plugin with the id %s is loaded already (letter case does not count)", id).
		Next(`change "id" in one plugin.json`)
}

func (h *Host) insert(p *plugin, replace bool) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	plugins := slices.Clone(h.all())
	switch at := indexOf(plugins, p.id); {
	case h.closed:
		return errClosed()
	case at < 0:
		plugins = append(plugins, p)
	case !replace:
		return errDuplicate(p.id)
	default:
		if old := plugins[at]; old.requiredSet {
			p.required, p.requiredSet = old.required, true
		}
		h.retire(plugins[at], p)
		plugins[at] = p
	}
	h.setPlugins(plugins)
	return nil
}

// retire sends new work for old to its successor, and stops old once the calls
// in flight have finished. The caller holds h.mu.
func (h *Host) retire(old, successor *plugin) {
	drained := old.handOver(successor)
	h.retiring[old] = true
	h.users.Go(func() {
		grace := time.NewTimer(h.limits.OperationBudget)
		defer grace.Stop()
		select {
		case <-drained:
		case <-grace.C:
		case <-old.tasks.ctx.Done():
		}
		old.stop()
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.retiring, old)
	})
}

// olderVersions returns those of a plugin that are still finishing calls.
func (h *Host) olderVersions(id string) (older []*plugin) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for old := range h.retiring {
		if strings.EqualFold(old.id, id) {
			older = append(older, old)
		}
	}
	return older
}

// holdsWhatIsWithheldFrom errs towards yes, since one grant can include another.
func (p *plugin) holdsWhatIsWithheldFrom(successor *plugin) bool {
	withheldBefore := p.principal.Withheld("")
	return slices.ContainsFunc(successor.principal.Withheld(""), func(grant string) bool { return !slices.Contains(withheldBefore, grant) })
}

// Unload stops a plugin at once, and any older version that is still
// finishing calls. Its calls in flight fail.
func (h *Host) Unload(id string) error {
	h.mu.Lock()
	plugins := h.all()
	at := indexOf(plugins, id)
	if at < 0 {
		h.mu.Unlock()
		return registry.NotFound("plugin", id)
	}
	h.setPlugins(slices.Delete(slices.Clone(plugins), at, at+1))
	h.mu.Unlock()
	stopping := append(h.olderVersions(id), plugins[at])
	h.registry.Desktop().Withdraw(id)
	for _, p := range stopping {
		p.stop()
	}
	return nil
}
