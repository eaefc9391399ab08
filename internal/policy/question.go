package policy

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/policy/policyfile"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
)

// question is all that the owner needs to know to trust a policy.
type question struct {
	approval.Request
	// before is empty for a repository that is not trusted.
	before   *trust
	isUpdate bool
}

func (s *Service) question(p proposal) approval.Request {
	q := question{before: cmp.Or(p.before, &trust{}), isUpdate: p.before != nil}
	q.Kind, q.Summary = approval.Policy, "Trust the policy of "+p.workspace
	q.Details = registry.MustEncode(map[string]any{"workspace": p.workspace, "digest": p.policy.Digest})
	q.fact("Repository", folderOf(p.repository.path)+", with its worktrees")
	for _, name := range slices.Sorted(maps.Keys(p.policy.Commands)) {
		old, existed := q.before.Commands[name]
		q.fact("Command "+name+q.mark(existed, reflect.DeepEqual(old, p.policy.Commands[name])), policyfile.Describe(p.policy.Commands[name]))
	}
	for _, f := range p.packages {
		q.addPlugin(f)
	}
	if len(p.packages) > 0 {
		q.fact("Reach", "Whatever they are granted, its plugins see only this repository's sessions and files.")
	}
	q.addDropped(p)
	if len(p.policy.Commands) > 0 {
		q.Warnings = append(q.Warnings, "Its commands run as you, outside the sandbox, and so does whatever they run of the repository's files, now or after a change.")
	}
	risks := []manifests.Risk{manifests.High, manifests.Medium, manifests.Low}
	slices.SortStableFunc(q.Grants, func(a, b approval.Grant) int { return slices.Index(risks, a.Risk) - slices.Index(risks, b.Risk) })
	return q.Request
}

func (q *question) fact(label, value string) {
	if value != "" {
		q.Facts = append(q.Facts, approval.Fact{Label: label, Value: value})
	}
}

// mark points out what differs from the trusted version.
func (q *question) mark(existed, isSame bool) string {
	switch {
	case !q.isUpdate || existed && isSame:
		return ""
	case existed:
		return " (changed)"
	}
	return " (new)"
}

func (q *question) addPlugin(f Fetched) {
	m := f.Manifest
	var old trustedPlugin
	at := slices.IndexFunc(q.before.Plugins, func(p trustedPlugin) bool { return strings.EqualFold(p.ID, m.ID) })
	if at >= 0 {
		old = q.before.Plugins[at]
	}
	isSame := old.Source == f.Source && old.Digest == f.Digest && maps.Equal(old.Settings, f.Settings)
	q.fact("Plugin "+m.ID+q.mark(at >= 0, isSame), strings.TrimSuffix(m.Name+" "+m.Version+": "+m.Description, ": "))
	q.fact("  Source", string(f.Source))
	q.fact("  Digest", f.Digest)
	if !f.Source.IsBuiltin() {
		q.fact("  Signer", cmp.Or(f.Signer, "unsigned"))
	}
	q.fact("  Claimed author", m.Author)
	q.fact("  Claimed licence", m.License)
	q.fact("  Claimed homepage", m.Homepage)
	for _, key := range slices.Sorted(maps.Keys(f.Settings)) {
		q.fact("  Setting", fmt.Sprintf("%s = %q", key, f.Settings[key]))
	}
	if f.rules != nil {
		q.fact("  Rules", fmt.Sprintf("%d. It has no code.", f.rules.Len()))
	}
	var asks []string
	for _, c := range f.Asks {
		asks = append(asks, c.Grant)
		q.addGrant(c, q.isUpdate && !old.holds(c.Grant))
	}
	q.fact("  Asks for", strings.Join(asks, ", "))
	q.fact("  Does not get", strings.Join(f.Denied, ", "))
	if old.Signer != "" && old.Signer != f.Signer {
		q.Warnings = append(q.Warnings, fmt.Sprintf("The signer of %s has changed, from %s to %s.", m.ID, old.Signer, cmp.Or(f.Signer, "none")))
	}
}

// addGrant lists each once, so withholding one holds for every plugin.
func (q *question) addGrant(c manifests.Capability, isNew bool) {
	at := slices.IndexFunc(q.Grants, func(g approval.Grant) bool { return g.Grant == c.Grant })
	if at < 0 {
		at, q.Grants = len(q.Grants), append(q.Grants, approval.Grant{Capability: c})
	}
	q.Grants[at].New = q.Grants[at].New || isNew
}

func (q *question) addDropped(p proposal) {
	commands := maps.Clone(q.before.Commands)
	maps.DeleteFunc(commands, func(name string, _ pipeline.Command) bool { return p.policy.Commands[name].Run != nil })
	q.fact("Drops commands", strings.Join(slices.Sorted(maps.Keys(commands)), ", "))
	var plugins []string
	for _, old := range q.before.Plugins {
		if !slices.ContainsFunc(p.packages, func(f Fetched) bool { return strings.EqualFold(f.Manifest.ID, old.ID) }) {
			plugins = append(plugins, old.ID)
		}
	}
	q.fact("Drops plugins", strings.Join(plugins, ", "))
}
