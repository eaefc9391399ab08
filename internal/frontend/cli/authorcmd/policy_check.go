package authorcmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/policy"
	"github.com/patchbay-host/patchbay/internal/policy/policyfile"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// policyReport is what policy check --json prints.
type policyReport struct {
	OK       bool               `json:"ok"`
	File     string             `json:"file"`
	Rules    []client.Objection `json:"rules"`
	Examples int                `json:"examples"`
	Commands []checkedCommand   `json:"commands"`
	Plugins  []pinnedPlugin     `json:"plugins"`
	Problems manifests.Problems `json:"problems"`
}

type checkedCommand struct {
	Name      string   `json:"name"`
	Run       []string `json:"run"`
	Files     []string `json:"files,omitempty"`
	TimeoutMs int64    `json:"timeoutMs,omitempty"`

	line string
}

// pinnedPlugin has no ID if it was not fetched.
type pinnedPlugin struct {
	Source  policyfile.Source `json:"source"`
	Digest  string            `json:"digest,omitempty"`
	ID      string            `json:"id,omitempty"`
	Version string            `json:"version,omitempty"`
	Signer  string            `json:"signer,omitempty"`
	Denied  []string          `json:"denied,omitempty"`
}

// PolicyCheck is patchbay policy check.
func PolicyCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use: "check [DIR]", Short: "Check this repository's policy, with no host, network or trust", Args: cobra.MaximumNArgs(1),
		Long: "Check this repository's policy: its keys, its rules' examples, and the digests and settings of the plugins\nthat need no download. It runs none of its commands, and needs no host, network or trust.",
	}
	asJSON := cmdio.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		workspace, err := cmdio.Workspace(cmdio.Argument(args, 0))
		if err != nil {
			return err
		}
		report := policyReport{
			File: policyfile.Path(workspace), Rules: []client.Objection{}, Commands: []checkedCommand{}, Plugins: []pinnedPlugin{}, Problems: manifests.Problems{},
		}
		err = report.fill(cmd.Context(), workspace)
		report.OK = err == nil
		if problems, areInFile := errors.AsType[manifests.Problems](err); areInFile {
			report.Problems = problems
		} else if err != nil {
			report.Problems = manifests.Problems{{File: report.File, Message: err.Error()}}
		}
		if *asJSON {
			return errors.Join(err, cmdio.PrintJSON(cmd.OutOrStdout(), report))
		}
		if err == nil {
			report.print(cmd.OutOrStdout(), cmd.ErrOrStderr())
		}
		return err
	}
	return cmd
}

func (r *policyReport) fill(ctx context.Context, workspace string) error {
	p, err := policyfile.Load(ctx, workspace, program.Catalogue().Bounds())
	if err != nil {
		return err
	}
	r.Examples = p.Rules.Examples()
	for _, rule := range p.Rules.All() {
		r.Rules = append(r.Rules, client.Objection{Rule: rule.Rule, Decision: rule.Decision, Reason: rule.Reason})
	}
	for _, name := range slices.Sorted(maps.Keys(p.Commands)) {
		c := p.Commands[name]
		r.Commands = append(r.Commands, checkedCommand{name, c.Run, c.Files, c.Timeout.Milliseconds(), policyfile.Describe(c)})
	}
	if len(p.Plugins) == 0 {
		return nil
	}
	s, err := openForPolicy(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	fetched, err := s.Policies.Check(ctx, workspace, p.Plugins, false)
	for _, f := range fetched {
		r.Plugins = append(r.Plugins, describePinned(f))
	}
	return err
}

func (r *policyReport) print(out, diagnostics io.Writer) {
	fmt.Fprintf(out, "%s is sound. Examples checked: %d.\n", text.Line(r.File), r.Examples)
	cmdio.PrintRules(out, r.Rules)
	cmdio.PrintSection(out, "Commands", r.Commands, func(c checkedCommand) string { return c.Name + "\t" + c.line })
	cmdio.PrintSection(out, "Plugins", r.Plugins, pinnedPlugin.row)
	for _, p := range r.Plugins {
		p.warn(diagnostics)
	}
}

func describePinned(f policy.Fetched) pinnedPlugin {
	p := pinnedPlugin{Source: f.Source, Digest: f.Digest, Signer: f.Signer, Denied: f.Denied}
	if f.Manifest != nil {
		p.ID, p.Version = f.Manifest.ID, f.Manifest.Version
	}
	return p
}

func (p pinnedPlugin) row() string {
	cells := []string{text.Line(p.ID + " " + p.Version), text.Line(string(p.Source)), p.Digest}
	if p.ID == "" {
		cells[0] = "not downloaded"
	}
	if p.Signer != "" {
		cells = append(cells, "signed by "+p.Signer)
	}
	return strings.TrimSuffix(strings.Join(cells, "\t"), "\t")
}

func (p pinnedPlugin) warn(diagnostics io.Writer) {
	if p.Denied != nil {
		fmt.Fprintf(diagnostics, "warning: %s: a policy's plugin does not get %s\n", p.ID, text.Line(strings.Join(p.Denied, ", ")))
	}
}
