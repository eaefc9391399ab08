package policy

import (
	"bytes"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/policy/policyfile"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// The owner's two operations.

// proposal is a policy as it was read once. What is shown, approved and run is this one copy.
type proposal struct {
	workspace  string
	repository repository
	policy     policyfile.Policy
	packages   []Fetched
	// before is nil if the repository is not trusted.
	before *trust
}

func (s *Service) trust(ctx context.Context, _ *registry.Call, in client.PolicyTrustInput, emit func(client.PolicyTrustOutput) error) error {
	p, err := s.propose(ctx, in.Folder)
	if err != nil {
		return err
	}
	step := "unchanged"
	if s.isNews(ctx, p) {
		step = "trusted"
		err = s.ask(ctx, p, func(id string) {
			_ = emit(client.PolicyTrustOutput{Step: "waiting", Approval: id}) // a failure ends ctx
		})
	}
	if err != nil {
		return err
	}
	return emit(client.PolicyTrustOutput{Step: step, Policy: s.standingOf(s.workspaces.get(p.workspace)).shown()})
}

func (s *Service) workspaceOf(folder string) (string, error) {
	if !filepath.IsAbs(folder) {
		return "", abi.Errorf(abi.InvalidInput, "the path %.200q is relative", folder).Next("give a full one")
	}
	return s.config.Workspace(folder), nil
}

func (s *Service) propose(ctx context.Context, folder string) (p proposal, err error) {
	p.workspace, err = s.workspaceOf(folder)
	if err != nil {
		return p, err
	}
	p.repository = identify(p.workspace)
	p.before = s.trustOf(p.repository)
	p.policy, err = policyfile.Load(ctx, p.workspace, s.limits)
	if err == nil {
		p.packages, err = s.Check(ctx, p.workspace, p.policy.Plugins, true)
	}
	switch {
	case err == nil || ctx.Err() != nil:
		return p, err
	case errors.Is(err, policyfile.ErrNone) && p.before != nil:
		return p, abi.Errorf(abi.InvalidInput, "%s has no policy now", p.workspace).Next("patchbay policy trust --off stops what you trusted")
	}
	return p, abi.Errorf(abi.InvalidInput, "%v", err).Because(err)
}

// trustWithout returns what an approval would trust, but for its repository and name.
func (p proposal) trustWithout(withheld []string) *trust {
	t := &trust{Digest: p.policy.Digest, Commands: p.policy.Commands}
	for _, f := range p.packages {
		plugin := trustedPlugin{Plugin: f.Plugin, ID: f.Manifest.ID, Version: f.Manifest.Version, Signer: f.Signer}
		for _, c := range f.Asks {
			if !slices.Contains(withheld, c.Grant) {
				plugin.Granted = append(plugin.Granted, c.Grant)
			}
		}
		t.Plugins = append(t.Plugins, plugin)
	}
	return t
}

// isNews reports whether an approval would change anything. With the same policy it may
// still grant what was withheld or a newer built-in plugin asks, or mend the stored files.
func (s *Service) isNews(ctx context.Context, p proposal) bool {
	if p.before == nil {
		return p.policy.Digest != ""
	}
	isLost := func(f Fetched) bool {
		files, _ := s.storedFiles(ctx, f.Digest)
		return files == nil && !f.Source.IsBuiltin()
	}
	return p.before.Digest != p.policy.Digest || slices.ContainsFunc(p.packages, isLost) ||
		!bytes.Equal(registry.MustEncode(p.before.Plugins), registry.MustEncode(p.trustWithout(nil).Plugins))
}

func (s *Service) ask(ctx context.Context, p proposal, posted func(id string)) error {
	decision, err := s.config.Approvals.AskReportingID(ctx, s.question(p), posted)
	switch {
	case err != nil:
		return err
	case !decision.Approved:
		return abi.Errorf(abi.PermissionDenied, "the owner did not trust the policy")
	}
	// From here on it is the owner's decision, and is stored without its caller.
	t := p.trustWithout(decision.Withhold)
	err = s.commit(context.WithoutCancel(ctx), p, t)
	decision.Conclude("the policy of "+p.workspace+" is trusted, with "+t.contents(), err)
	if err == nil && len(t.Plugins) > 0 {
		c, release := s.groups.use(t)
		defer release()
		for _, hook := range []string{abi.OnPrompt, abi.OnToolCall, abi.OnToolResult} {
			s.groups.await(ctx, c, hook)
		}
	}
	return err
}

func (s *Service) commit(ctx context.Context, p proposal, t *trust) error {
	s.changing.TakeWhenFree()
	defer s.changing.Release()
	r := identify(p.workspace).marked()
	if r.path != p.repository.path || p.repository.mark != "" && r.mark != p.repository.mark {
		return abi.Errorf(abi.OperationUnavailable, "%s has become another repository meanwhile", p.workspace).Next("run patchbay policy trust again")
	}
	t.Repository, t.Mark, t.Name = r.path, r.mark, nameFor(r.path, *s.trusts.Load())
	if err := s.replace(ctx, r.path, t, p.packages); err != nil {
		return err
	}
	// If this version ever waits again, as in a new clone at the same path, that is news.
	s.notices.forget(trustSubject(t.Digest, r.path))
	return nil
}

// distrust also takes the folder of a repository that is gone.
func (s *Service) distrust(ctx context.Context, _ *registry.Call, in client.PolicyDistrustInput) (out client.PolicyDistrustOutput, _ error) {
	workspace, err := s.workspaceOf(in.Folder)
	if err != nil {
		return out, err
	}
	if err := s.changing.Take(ctx); err != nil {
		return out, err
	}
	defer s.changing.Release()
	for _, path := range []string{filepath.Join(in.Folder, gitName), filepath.Clean(in.Folder), identify(workspace).path} {
		if (*s.trusts.Load())[path] != nil {
			return client.PolicyDistrustOutput{WasTrusted: true}, s.replace(ctx, path, nil, nil)
		}
	}
	return out, nil
}
