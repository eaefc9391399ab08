package policy

import (
	"maps"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// How a policy's commands and plugins stand; see the catalogue's Policy.
const (
	unneeded  = "unneeded"
	untrusted = "untrusted"
	trusted   = "trusted"
	changed   = "changed"
	absent    = "absent"
)

// standing is a workspace's policy, beside what the owner has trusted.
type standing struct {
	workspace, repository string
	*file
	trust *trust // or nil
}

func (s *Service) standingOf(w *workspace) standing {
	f, r := s.fileOf(w), w.repository()
	return standing{w.path, r.path, f, s.trustOf(r)}
}

func (st standing) state() string {
	switch {
	case st.trust == nil && st.policy.Digest == "":
		return unneeded
	case st.trust == nil:
		return untrusted
	case st.trust.Digest == st.policy.Digest, st.exists && !st.wasGood:
		return trusted
	}
	return changed
}

func (st standing) shown() client.Policy {
	p := client.Policy{Workspace: st.workspace, Rules: int64(st.policy.Rules.Len()), Trust: st.state(), Mistake: st.mistake}
	if st.trust != nil {
		p.Commands = slices.Sorted(maps.Keys(st.trust.Commands))
	}
	return p
}

// trouble is something of a policy that does not count.
type trouble struct{ subject, title, text string }

func (st standing) troubles() (all []trouble) {
	if st.mistake != "" {
		effect := "none of a policy's rules count"
		if st.policy.Rules.Len() > 0 {
			effect = "a policy's last good rules count"
		}
		all = append(all, trouble{mistakeSubject + st.workspace, "A policy has a mistake", effect + " until this is mended: " + st.mistake})
	}
	var news string
	switch state := st.state(); {
	case state == untrusted:
		news = "has commands or plugins that do not run until you trust them; run patchbay policy trust there"
	case state == changed && st.exists:
		news = "has changed; what you trusted goes on until you run patchbay policy trust there"
	case state == changed:
		news = "is gone; what you trusted goes on until you run patchbay policy trust --off there"
	default:
		return all
	}
	return append(all, trouble{trustSubject(st.policy.Digest, st.repository), "A policy waits for your trust", "the policy of " + text.Line(st.workspace) + " " + news})
}

func (st standing) warnings() (texts []string) {
	for _, t := range st.troubles() {
		texts = append(texts, t.text)
	}
	return texts
}

// Warnings is as in [pipeline.Policies].
func (s *Service) Warnings(workspace string) []string {
	return s.standingOf(s.workspaces.get(workspace)).warnings()
}

// Tell is as in [pipeline.Policies]. It does not look at the disk again.
func (s *Service) Tell(workspace string, canWarn bool) string {
	w := s.workspaces.get(workspace)
	f := w.file.Load()
	if f == nil || !f.exists && len(*s.trusts.Load()) == 0 {
		return ""
	}
	r := w.lastRepository()
	var warnings []string
	for _, t := range (standing{w.path, r.path, f, s.trustOf(r)}).troubles() {
		if s.notices.isNews(onDesktop, t.subject) {
			s.registry.Log.Warn(t.text)
			s.config.Alert(t.title, t.text)
			s.announce()
		}
		if canWarn && s.notices.isNews(inAssistant, t.subject) {
			warnings = append(warnings, t.text)
		}
	}
	return s.registry.EvidentSecrets.Mask(strings.Join(warnings, ". Also, "))
}

// announce has the console look again.
func (s *Service) announce() { s.registry.Publish(registry.Event{Topic: changedTopic}) }

const changedTopic = "policiesChanged"

// Status describes the policies that are trusted or were lately used.
func (s *Service) Status() (policies []client.Policy, warnings []string) {
	unseen := maps.Clone(*s.trusts.Load())
	show := func(st standing) {
		if st.trust != nil {
			delete(unseen, st.repository)
		}
		policies, warnings = append(policies, st.shown()), append(warnings, st.warnings()...)
	}
	for _, w := range s.workspaces.all() {
		if st := s.standingOf(w); st.exists || st.trust != nil {
			show(st)
		}
	}
	for path, t := range unseen {
		switch st := s.standingOf(s.workspaces.get(folderOf(path))); {
		case st.trust != nil:
			show(st)
		case s.trustOf(inGitFolder(path)) != nil && t.Mark != "": // a bare one, whose worktrees are elsewhere
			policies = append(policies, client.Policy{Workspace: path, Trust: trusted})
		case !slices.ContainsFunc(policies, func(p client.Policy) bool { return p.Workspace == st.workspace }):
			policies = append(policies, client.Policy{Workspace: st.workspace, Trust: absent})
		}
	}
	slices.SortFunc(policies, func(a, b client.Policy) int { return strings.Compare(a.Workspace, b.Workspace) })
	slices.Sort(warnings)
	return policies, warnings
}

// PluginStatuses describes the trusted plugins, whether or not they run.
func (s *Service) PluginStatuses() (statuses []client.PluginStatus) {
	for _, t := range *s.trusts.Load() {
		statuses = append(statuses, s.groups.statuses(t)...)
	}
	slices.SortFunc(statuses, func(a, b client.PluginStatus) int { return strings.Compare(a.ID, b.ID) })
	return statuses
}

// Principals lists the trusted plugins by name and source, without their grants.
func (s *Service) Principals() (all []*registry.Principal) {
	for _, t := range *s.trusts.Load() {
		all = append(all, t.principals()...)
	}
	return all
}
