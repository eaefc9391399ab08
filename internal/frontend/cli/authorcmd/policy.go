package authorcmd

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/policy/policyfile"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/plugins"
	"github.com/spf13/cobra"
)

// PolicyInit is patchbay policy init.
func PolicyInit() *cobra.Command {
	cmd := &cobra.Command{Use: "init", Short: "Write a first policy, with the commands that this repository's files suggest", Args: cobra.NoArgs}
	asJSON := cmdio.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		workspace, err := cmdio.Workspace("")
		if err != nil {
			return err
		}
		file, commands, err := policyfile.Propose(workspace, program.Catalogue().Bounds())
		if err != nil {
			return err
		}
		if err := policyfile.Create(workspace, file); err != nil {
			return err
		}
		out, path := cmd.OutOrStdout(), policyfile.Path(workspace)
		if *asJSON {
			return cmdio.PrintJSON(out, map[string]any{"file": path, "commands": append([]policyfile.Proposal{}, commands...)})
		}
		fmt.Fprintf(out, "Wrote %s.\n", text.Line(path))
		cmdio.PrintSection(out, "Commands", commands, func(p policyfile.Proposal) string {
			return fmt.Sprintf("%s\t%s\tfrom %s", p.Name, strings.Join(p.Run, " "), p.From)
		})
		if commands == nil {
			fmt.Fprintln(out, "No file here suggests a command. Add your rules, and commit it.")
		} else {
			fmt.Fprintln(out, "Read it, add your rules, and commit it. The commands run after patchbay policy trust.")
		}
		return nil
	}
	return cmd
}

// PolicyAdd is patchbay policy add.
func PolicyAdd() *cobra.Command {
	cmd := &cobra.Command{
		Use: "add SOURCE", Short: "Pin a plugin in this repository's policy, or pin it anew", Args: cobra.ExactArgs(1),
		Long: "Pin a plugin in this repository's policy, or pin it anew. SOURCE is a folder or a ZIP in the repository,\nbuiltin:NAME, or a release's URL.",
	}
	asJSON := cmdio.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		workspace, err := cmdio.Workspace("")
		if err != nil {
			return err
		}
		source, err := typedSource(workspace, args[0])
		if err != nil {
			return err
		}
		s, err := openForPolicy(cmd.Context())
		if err != nil {
			return err
		}
		defer s.Close()
		pinned, err := s.Policies.Pin(cmd.Context(), workspace, source)
		if err != nil {
			return fmt.Errorf("%s: %w", source, err)
		}
		if err := policyfile.Pin(cmd.Context(), workspace, pinned.Source, pinned.Digest, s.Registry.Limits); err != nil {
			return err
		}
		shown := describePinned(pinned)
		if *asJSON {
			return cmdio.PrintJSON(cmd.OutOrStdout(), shown)
		}
		shown.warn(cmd.ErrOrStderr())
		fmt.Fprintf(cmd.OutOrStdout(), "The policy has %s.\nIt runs after patchbay policy trust.\n", strings.ReplaceAll(shown.row(), "\t", ", "))
		return nil
	}
	return cmd
}

// typedSource takes a path from the current folder or else, as the policy writes it, from the workspace.
func typedSource(workspace, typed string) (policyfile.Source, error) {
	if strings.Contains(typed, "://") || strings.HasPrefix(strings.ToLower(typed), plugins.Prefix) {
		return policyfile.ParseSource(typed)
	}
	path, err := cmdio.LocalPath(typed)
	if err != nil {
		return "", err
	}
	real, err := filepath.EvalSymlinks(path)
	if err != nil {
		return policyfile.ParseSource(typed)
	}
	inside, err := filepath.Rel(workspace, real)
	if err != nil {
		return "", err
	}
	return policyfile.ParseSource(inside)
}

// openForPolicy opens a throwaway host, which loads plugins and starts none.
func openForPolicy(ctx context.Context) (*station.Station, error) {
	config, err := rehearsalConfig(program.Catalogue())
	if err != nil {
		return nil, err
	}
	config.Service.GitHubAPI = os.Getenv("PATCHBAY_GITHUB_API")
	return station.Open(ctx, config)
}
