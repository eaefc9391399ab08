package install

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
)

// question is all that the owner needs to know to approve a candidate.
func (m *Manager) question(c *candidate, caller *registry.Principal) approval.Request {
	installed := m.current()
	q := approval.Request{Kind: approval.Install, Warnings: slices.Concat(m.signerChanges(c), c.warnings, m.absentUses(c.packages))}
	fact := func(label, value string) {
		if value != "" {
			q.Facts = append(q.Facts, approval.Fact{Label: label, Value: value})
		}
	}
	fact("Source", c.origin)
	fact("Release", c.tag)
	q.Facts = append(q.Facts, c.facts...)
	fact("Content", fmt.Sprintf("%d files, %d bytes, digest %s", len(c.files.MapFS), c.files.bytes, c.digest))
	fact("Signer", c.describeSigner(installed))
	fact("Asked by", caller.String())

	verb, withheld := "Install", c.stillWithheld(installed)
	var titles []string
	var plugins []map[string]string
	for _, pkg := range c.packages {
		p := pkg.Manifest
		title, held := p.ID+" "+p.Version, m.asks(p) // nothing is marked new on a first install
		if r := c.predecessor(installed, p.ID); r != nil {
			verb, title, held = "Update", fmt.Sprintf("%s %s to %s", p.ID, r.Current.Manifest.Version, p.Version), r.Current.Granted
		}
		titles, plugins = append(titles, title), append(plugins, map[string]string{"id": p.ID, "name": p.Name, "version": p.Version})
		fact("Plugin", strings.TrimSuffix(p.Name+": "+p.Description, ": "))
		fact("Claimed author", p.Author)
		fact("Claimed licence", p.License)
		fact("Claimed homepage", p.Homepage)
		fact("Offers", strings.Join(operationIDs(p), ", "))
		q.Facts = append(q.Facts, m.ruleFacts(pkg)...)
		if t := c.trashedAs(p.ID); t != nil && t.Disabled {
			fact("Stays disabled", p.ID)
		}
		if p.Limits.MemoryMiB > m.catalogue.Bounds().MemoryMiB {
			fact("Memory", fmt.Sprintf("%d MiB", p.Limits.MemoryMiB))
		}
		m.addGrants(&q, p, held, withheld)
	}
	if len(c.restored) > 0 {
		verb = "Restore"
		fact("Restores", "its settings and stored data, but no secret or shell policy")
	}
	q.OffersStorage = m.offersStorage(c, installed)
	fact("Stays withheld", strings.Join(withheld, ", "))
	for _, pkg := range c.packages {
		if r := installed.find(pkg.Manifest.ID); r != nil && r.Required {
			q.Warnings = append(q.Warnings, fmt.Sprintf("The installed %s is required. This takes its place, and is required too.", r.ID))
		}
	}
	for _, r := range c.displaced(installed) {
		if r.Source == c.source {
			q.Warnings = append(q.Warnings, fmt.Sprintf("The package no longer holds %s, which is deleted with its settings and stored data.", r.ID))
		} else {
			q.Warnings = append(q.Warnings, fmt.Sprintf("This replaces %s from another source, %s. That plugin is deleted with its grants, settings and stored data, and this one inherits none of them.", r.ID, r.Current.Origin))
		}
	}
	if q.OffersStorage {
		q.Warnings = append(q.Warnings, "You can choose to keep the stored data instead. The new plugin can then read all of it.")
	}
	q.Summary = fmt.Sprintf("%s %s from %s", verb, strings.Join(titles, ", "), c.origin)
	q.Details = registry.MustEncode(map[string]any{"source": c.origin, "tag": c.tag, "digest": c.digest, "signer": c.signer, "plugins": plugins})
	return q
}

// addGrants lists what a plugin asks for, the riskiest first, and warns if
// whoever calls its operations could set off something of high risk.
func (m *Manager) addGrants(q *approval.Request, p *manifests.Manifest, held, withheld []string) {
	var exposed []string
	for _, c := range m.catalogue.Capabilities(p) {
		if slices.Contains(withheld, c.Grant) {
			continue
		}
		if c.Risk == manifests.High && len(p.Operations) > 0 && !strings.HasPrefix(c.Grant, manifests.HookGrant) {
			exposed = append(exposed, c.Grant)
		}
		at := slices.IndexFunc(q.Grants, func(g approval.Grant) bool { return g.Grant == c.Grant })
		if at < 0 {
			at, q.Grants = len(q.Grants), append(q.Grants, approval.Grant{Capability: c})
		}
		q.Grants[at].New = q.Grants[at].New || !slices.Contains(held, c.Grant)
	}
	risks := []manifests.Risk{manifests.High, manifests.Medium, manifests.Low}
	slices.SortStableFunc(q.Grants, func(a, b approval.Grant) int {
		return cmp.Compare(slices.Index(risks, a.Risk), slices.Index(risks, b.Risk))
	})
	if len(exposed) > 0 {
		q.Warnings = append(q.Warnings, fmt.Sprintf("Any agent can call the operations of %s, which run with its grants, and so could trigger %s.", p.ID, strings.Join(exposed, ", ")))
	}
}

func operationIDs(p *manifests.Manifest) []string {
	ids := []string{}
	for _, op := range p.Operations {
		ids = append(ids, op.ID)
	}
	return ids
}

// asks names the grants that a manifest asks for.
func (m *Manager) asks(p *manifests.Manifest) (grants []string) {
	for _, c := range m.catalogue.Capabilities(p) {
		grants = append(grants, c.Grant)
	}
	return grants
}

func without(grants, others []string) []string {
	return slices.DeleteFunc(slices.Clone(grants), func(grant string) bool { return slices.Contains(others, grant) })
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// includes reports whether holding wide would give a plugin narrow too.
func includes(wide, narrow string) bool {
	prefix, domain, anyHost := strings.Cut(wide, "*.") // of a host, or a secret's host
	return manifests.Covers(wide, narrow) || wide == narrow+manifests.AnySuffix ||
		wide == registry.SendOperation+manifests.AnySuffix && strings.HasPrefix(narrow, manifests.CommandGrant) ||
		anyHost && strings.HasPrefix(narrow, prefix) && strings.HasSuffix(narrow, "."+domain)
}
