package hostcmd

import (
	"context"
	"fmt"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/internal/policy/policyfile"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// findPolicy returns the workspace of --policy, or "". It comes before anything is
// made, since a home is new only once.
func (s *setup) findPolicy(ctx context.Context) (workspace string, _ error) {
	if !s.cmd.Flags().Changed("policy") {
		return "", nil
	}
	if !s.mayApprove {
		return "", abi.Errorf(abi.PermissionDenied, "this home is not new, so only its owner can trust a policy").Next("run patchbay policy trust in a terminal")
	}
	workspace, err := cmdio.Workspace(s.policyDir)
	if err != nil {
		return "", err
	}
	_, err = policyfile.Load(ctx, workspace, program.Catalogue().Bounds())
	return workspace, err
}

// trustPolicy, with no workspace, only points to a policy in the current one.
func (s *setup) trustPolicy(ctx context.Context, owner *client.Client, workspace string) error {
	if workspace == "" {
		s.mentionPolicy(ctx)
		return nil
	}
	last, err := hostconn.Trust(s.cmd, owner, workspace, s.yes)
	if err != nil {
		return err
	}
	s.done.Policy = &last.Policy
	hostconn.PrintTrusted(s.out, last)
	return nil
}

func (s *setup) mentionPolicy(ctx context.Context) {
	workspace, err := cmdio.Workspace("")
	if err != nil {
		return
	}
	if p, _ := policyfile.Load(ctx, workspace, program.Catalogue().Bounds()); p.Digest != "" {
		fmt.Fprintln(s.out, "This repository has a policy, whose rules count now. Its commands and plugins need patchbay policy trust, once.")
	}
}
