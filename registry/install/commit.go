package install

import (
	"context"
	"slices"

	"github.com/patchbay-host/patchbay/internal/base/clock"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// Making an approved candidate the installed version.

// enter gives the candidate's plugins their records. Their files are in folder.
func (m *Manager) enter(next records, c *candidate, folder string, withheld []string) records {
	for _, pkg := range c.packages {
		id := pkg.Manifest.ID
		r := next.find(id)
		switch {
		case r == nil:
			next = append(next, record{Source: c.source, Enabled: true})
			r = &next[len(next)-1]
		case r.Source != c.source: // a namesake inherits only what restricts it
			*r = record{Source: c.source, Enabled: r.Enabled, Required: r.Required}
		case r.Current.Digest != c.digest:
			r.Previous = r.Current
		}
		earlier, since := r.Current, c.approvedAt
		if t := c.trashedAs(id); t != nil {
			earlier, r.Settings, r.Required = t.Version, t.Settings, r.Required || t.Required
			r.Enabled = r.Enabled && !t.Disabled
		}
		if earlier != nil {
			since = earlier.Since
		}
		proposedBefore := earlier.proposesRequired() // so the owner has had their say
		r.ID, r.Current = id, &version{
			Origin: c.origin, Tag: c.tag, Folder: folder, Digest: c.digest, Signer: c.signer, InstalledAt: c.approvedAt, Since: since,
			Manifest: pkg.Manifest, Granted: without(m.asks(pkg.Manifest), withheld), Withheld: withheld,
		}
		r.Required = r.Required || r.Current.proposesRequired() && !proposedBefore
	}
	return next
}

// commit installs an approved candidate. Allowed is asked again at each step,
// since a plugin may become required meanwhile. The caller holds the plugins.
func (m *Manager) commit(ctx context.Context, c *candidate, withheld []string, inherited map[string]storedValues, allowed func(records) error) (client.Installed, error) {
	c.approvedAt = clock.Stamp(m.registry.Clock.Now())
	first := c.packages[0].Manifest
	folder, err := m.keep(c.files, first)
	if folder != "" {
		defer m.discard(folder)
	}
	if err != nil {
		return client.Installed{}, err
	}
	var before records
	u := update{packages: c.packages, starting: idsOf(c.packages), removed: c.displaced(m.current())}
	u.edit = func(next records) (records, error) {
		if err := allowed(next); err != nil {
			return nil, err
		}
		before = slices.Clone(next)
		return m.enter(next, c, folder, withheld).except(u.removed), nil
	}
	takeBack, err := m.handOn(c, inherited)
	if err != nil {
		return client.Installed{}, err
	}
	recorded, err := m.apply(ctx, u)
	if err != nil {
		takeBack()
		return client.Installed{}, err
	}
	m.leaveTrash(c.restored)
	m.forgetAcceptedSigners(u.starting...)

	for _, r := range before {
		for _, old := range r.folders() {
			switch {
			case recorded.usesFolder(old):
			case r.Source == c.source:
				m.discard(old)
			default:
				m.trash(recorded, old)
			}
		}
	}
	m.registry.Log.Info("installed a plugin", "plugin", first.ID, "version", first.Version, "source", c.origin)
	warnings := append(m.absentUses(c.packages), recorded.lackingSettings(u.starting)...)
	return client.Installed{
		Installed: true, PluginID: first.ID, Name: first.Name, Version: first.Version, Enabled: recorded.find(first.ID).Enabled,
		PluginIDs: u.starting, Withheld: withheld, Warnings: warnings,
	}, nil
}
