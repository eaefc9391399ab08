package guard

import (
	"context"

	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// What guards a session besides the installed plugins: the owner's rules, and its repository's policy.

// namedRules returns those that count now.
func (s *Service) namedRules(workspace string) (named []pipeline.NamedRules) {
	if set := s.config.OwnerRules.Current().Rules; set.Len() > 0 {
		named = append(named, pipeline.NamedRules{ID: manifests.OwnerID, Rules: set})
	}
	if s.config.Policies == nil {
		return named
	}
	if set := s.config.Policies.Rules(workspace); set != nil {
		named = append(named, pipeline.NamedRules{ID: manifests.PolicyID, Rules: set})
	}
	return named
}

// ruleWarnings says why they are not what their files have.
func (s *Service) ruleWarnings(workspace string) (warnings []string) {
	if warning := s.config.OwnerRules.Current().Warning(); warning != "" {
		warnings = append(warnings, warning)
	}
	if s.config.Policies != nil {
		warnings = append(warnings, s.config.Policies.Warnings(workspace)...)
	}
	return warnings
}

// askIn asks the installed plugins, and those of a workspace's policy.
func (s *Service) askIn(ctx context.Context, workspace string, question pipeline.Question) pipeline.Answer {
	if s.config.Policies != nil {
		confined, release := s.config.Policies.Plugins(ctx, workspace, question.Input.Topic())
		defer release()
		question.Confined = confined
	}
	return s.config.Plugins.Ask(ctx, question)
}

// tellOfPolicy returns a warning for the person only where that displaces no other answer.
func (s *Service) tellOfPolicy(c caller, v client.Verdict) string {
	if s.config.Policies == nil {
		return ""
	}
	return s.config.Policies.Tell(c.Workspace, c.job == nil && v.Decision == pipeline.None && v.Input == nil && v.Skipped == nil)
}
