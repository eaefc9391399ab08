package ownercmd

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// PluginShow is patchbay plugin show.
func PluginShow() *cobra.Command {
	cmd := &cobra.Command{Use: "show PLUGIN", Short: "Show a plugin's source, grants and settings", Args: cobra.ExactArgs(1), ValidArgsFunction: hostconn.CompletePlugins}
	return hostconn.OwnerCommand(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		p, err := findPlugin(cmd, c, args[0])
		if err != nil {
			return err
		}
		if cmdio.WantsJSON(cmd) {
			return cmdio.PrintAnswer(cmd.OutOrStdout(), registry.MustEncode(p))
		}
		printInstalledPlugin(cmd.OutOrStdout(), p)
		return nil
	})
}

func findPlugin(cmd *cobra.Command, c *client.Client, id string) (client.InstalledPlugin, error) {
	list, err := c.PluginsList(cmd.Context())
	if err != nil {
		return client.InstalledPlugin{}, err
	}
	at := slices.IndexFunc(list.Plugins, func(p client.InstalledPlugin) bool { return strings.EqualFold(p.ID, id) })
	if at < 0 {
		return client.InstalledPlugin{}, registry.NotFound("installed plugin", id).Next("%s", whereToLookFor(id))
	}
	return list.Plugins[at], nil
}

// whereToLookFor knows the names in verdicts that are no installed plugin's.
func whereToLookFor(id string) string {
	switch {
	case strings.EqualFold(id, manifests.OwnerID):
		return "that is the name of rules.toml in the home; edit it, or list its rules with patchbay check FILE"
	case strings.EqualFold(id, manifests.PolicyID), strings.Contains(id, "@"):
		return "such a name belongs to a repository's .patchbay/policy.toml; edit that, or show it with patchbay policy check DIR"
	}
	return "patchbay status lists them"
}

func printInstalledPlugin(w io.Writer, p client.InstalledPlugin) {
	printPluginState(w, p)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fact := func(label, value string) {
		if value != "" {
			fmt.Fprintf(table, "  %s\t%s\n", label, text.Visible(value))
		}
	}
	fact("Source", p.Source)
	fact("Release", p.Tag)
	fact("Digest", p.Digest)
	fact("Signer", cmp.Or(p.Signer, "unsigned"))
	fact("Next signer", p.AcceptedSigner)
	fact("Installed", p.InstalledAt)
	fact("Previous", p.PreviousVersion)
	fact("Claimed author", p.Author)
	fact("Claimed licence", p.License)
	fact("Claimed homepage", p.Homepage)
	_ = table.Flush()
	cmdio.PrintSection(w, "Grants", p.Grants, func(g client.Grant) string {
		state := "held"
		if g.Withheld {
			state = "withheld"
		}
		return fmt.Sprintf("%s\t%s\t%s risk\t%s", text.Visible(g.Grant), state, g.Risk, text.Visible(g.Description))
	})
	cmdio.PrintRules(w, p.Rules)
	cmdio.PrintSection(w, "Settings", p.Settings, describeSetting)
}

func describeSetting(s client.PluginSetting) string {
	kind := s.Type
	switch {
	case s.Type == "secret" && s.Set:
		s.Value = "********"
	case s.Type == "secret":
		s.Label += " (not set)"
	case !s.Set:
		s.Value = s.Default
		s.Label += " (default)"
	}
	if len(s.Choices) > 0 {
		kind = "one of " + strings.Join(s.Choices, ", ")
	}
	if len(s.Hosts) > 0 {
		kind += " for " + strings.Join(s.Hosts, ", ")
	}
	if s.Required {
		kind += ", required"
	}
	return fmt.Sprintf("%s=%s\t%s\t%s", s.Key, text.Visible(s.Value), text.Line(s.Label+" "+s.Help), text.Visible(kind))
}

func printPluginState(w io.Writer, p client.InstalledPlugin) {
	fmt.Fprintln(w, text.Line(p.ID+" "+p.Version+" is "+cmdio.WithReason(p.State, p.Reason)))
	switch {
	case p.GuardsNothing:
		fmt.Fprintln(w, "It is required, but guards nothing: "+cmdio.GuardsNothingMeans+".")
	case p.Required && p.Enabled:
		fmt.Fprintln(w, "It is required: "+cmdio.RequiredMeans)
	case p.Required:
		fmt.Fprintln(w, "It is required, but now guards nothing: what it would have checked goes ahead until you enable it.")
	}
	if p.Unstored != "" {
		fmt.Fprintln(w, "This is not stored yet, and is undone if the host stops before it is: "+text.Line(p.Unstored)+".")
	}
}
