package authorcmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

type checkReport struct {
	OK       bool               `json:"ok"`
	Plugins  []checkedPlugin    `json:"plugins"`
	Signer   string             `json:"signer,omitempty"`
	Problems manifests.Problems `json:"problems"`
}

type checkedPlugin struct {
	ID           string                 `json:"id"`
	Version      string                 `json:"version"`
	Capabilities []manifests.Capability `json:"capabilities"`
	Rules        []client.Objection     `json:"rules,omitempty"`
	Warnings     []string               `json:"warnings"`
}

// Check is patchbay check.
func Check() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [DIR]",
		Short: "Check that a plugin loads, and show what it asks for",
		Long:  "Check that a plugin loads, and show what it asks for. DIR may also be a file of rules, such as the home's rules.toml.",
		Args:  cobra.MaximumNArgs(1),
	}
	addCatalogueFlag(cmd)
	asJSON := cmdio.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		path := dirArgument(args)
		c, err := catalogueFor(cmd, path)
		if err != nil {
			return err
		}
		plugins := []checkedPlugin{}
		signer, err := signerOf(cmd.Context(), c.Catalogue, path) // first, since a changed file may also fail to load
		if err == nil {
			plugins, err = check(cmd.Context(), c.Catalogue, path)
		}
		problems, inPlugin := errors.AsType[manifests.Problems](err)
		if *asJSON && (inPlugin || err == nil) {
			report := checkReport{OK: err == nil, Plugins: plugins, Signer: signer, Problems: append(manifests.Problems{}, problems...)}
			return errors.Join(err, cmdio.PrintJSON(cmd.OutOrStdout(), report))
		}
		for _, p := range plugins {
			p.print(cmd.OutOrStdout(), cmd.ErrOrStderr())
		}
		printSigner(cmd.OutOrStdout(), signer)
		return err
	}
	return cmd
}

func check(ctx context.Context, c *manifests.Catalogue, path string) ([]checkedPlugin, error) {
	plugins := []checkedPlugin{}
	r, err := openRehearsal(ctx, c, rehearsalOptions{})
	if err != nil {
		return plugins, err
	}
	defer r.Close()
	packages, err := prepare(ctx, r.Host, path)
	if err != nil {
		return plugins, err
	}
	if _, err := r.Start(packages, func(*host.Package) host.Options { return host.Options{} }); err != nil {
		return plugins, locate(path, err)
	}
	for i, status := range r.Host.Plugins() {
		capabilities := append([]manifests.Capability{}, c.Capabilities(status.Manifest)...)
		p := checkedPlugin{ID: status.ID, Version: status.Version, Capabilities: capabilities, Warnings: append(warnings(status), packages[i].Warnings...)}
		for _, rule := range status.Rules.All() {
			p.Rules = append(p.Rules, client.Objection{Rule: rule.Rule, Decision: rule.Decision, Reason: rule.Reason})
		}
		if manifests.IsReservedID(p.ID) && !isLoneRules(path) {
			p.Warnings = append(p.Warnings, `its id is reserved, so it cannot be newly installed; change "id" in plugin.json`)
		}
		plugins = append(plugins, p)
	}
	return plugins, nil
}

// warnings finds what is valid, but unlikely to be what the author meant.
func warnings(status host.Status) []string {
	found := []string{}
	m := status.Manifest
	if status.Reason != "" {
		found = append(found, "it is unavailable: "+status.Reason)
	}
	if len(m.Events) > 0 && !m.Declares("onEvent") {
		found = append(found, `it will get none of its events; add "onEvent" to "hooks"`)
	}
	if len(m.Events) == 0 && m.Declares("onEvent") {
		found = append(found, `onEvent will never run; list some "events"`)
	}
	return found
}

func (p checkedPlugin) print(out, diagnostics io.Writer) {
	fmt.Fprintf(out, "%s %s loads.\n", p.ID, p.Version)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, c := range p.Capabilities {
		fmt.Fprintf(table, "  %s\t%s\t%s\n", c.Risk, c.Grant, c.Description)
	}
	table.Flush()
	cmdio.PrintRules(out, p.Rules)
	for _, warning := range p.Warnings {
		fmt.Fprintf(diagnostics, "warning: %s: %s\n", p.ID, text.Line(warning))
	}
}
