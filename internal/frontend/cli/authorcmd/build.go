package authorcmd

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/author/project"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/spf13/cobra"
)

// Build is patchbay build.
func Build() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "build [DIR]",
		Short: "Compile a plugin, and bring its capabilities.json and contracts.d.ts up to date",
		Long: `Compile a Go plugin to its entry. A script is bundled whenever it loads, so here it is only checked.
Then write capabilities.json and contracts.d.ts, if they are not this patchbay's.`,
		Args: cobra.MaximumNArgs(1),
	}
	asJSON := cmdio.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		path := dirArgument(args)
		pkg, written, err := buildAndCheck(cmd, path)
		if err != nil {
			return err
		}
		if !isFile(pluginDir(path)) {
			updated, err := generatedFiles().Update(pluginDir(path))
			if err != nil {
				return err
			}
			written = append(written, updated...)
		}
		if *asJSON {
			return cmdio.PrintJSON(cmd.OutOrStdout(), map[string]any{"id": pkg.Manifest.ID, "version": pkg.Manifest.Version, "written": append([]string{}, written...)})
		}
		for _, name := range written {
			fmt.Fprintln(cmd.OutOrStdout(), "Wrote", filepath.Join(pluginDir(path), name))
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s %s is built.\n", pkg.Manifest.ID, pkg.Manifest.Version)
		return err
	}
	return cmd
}

func compile(ctx context.Context, path string) (written []string, err error) {
	return project.Compile(ctx, program.Catalogue(), pluginDir(path))
}

// buildAndCheck compiles a plugin and sees that it starts. The package, which
// is the first if there are several, serves only to describe it.
func buildAndCheck(cmd *cobra.Command, path string) (_ *host.Package, written []string, err error) {
	written, err = compile(cmd.Context(), path)
	if err != nil {
		return nil, nil, err
	}
	r, err := rehearse(cmd.Context(), stage{})
	if err != nil {
		return nil, nil, err
	}
	defer r.Close()
	packages, err := prepare(cmd.Context(), r.Host, path)
	if err != nil {
		return nil, nil, err
	}
	for _, pkg := range packages {
		for _, warning := range pkg.Warnings {
			fmt.Fprintf(cmd.ErrOrStderr(), "warning: %s: %s\n", pkg.Manifest.ID, text.Line(warning))
		}
	}
	_, err = r.Start(packages, func(*host.Package) host.Options { return host.Options{} })
	return packages[0], written, locate(path, err)
}
