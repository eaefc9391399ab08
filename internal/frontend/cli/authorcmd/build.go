package authorcmd

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/author/project"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/catalogue/extension"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/spf13/cobra"
)

// Build is patchbay build.
func Build() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "build [DIR]",
		Short: "Compile a plugin, and bring its capabilities.json and contracts.d.ts up to date",
		Long: `Compile a plugin in Go, Rust or C to its entry. A script is bundled whenever it loads, so here it is only checked.
Also write capabilities.json, contracts.d.ts and the Rust or C SDK, if they are not this patchbay's.`,
		Args: cobra.MaximumNArgs(1),
	}
	addCatalogueFlag(cmd)
	asJSON := cmdio.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		path := dirArgument(args)
		pkg, written, err := build(cmd, path)
		if err != nil {
			return err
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

// build writes the generated files only into a folder, and never over another host's.
func build(cmd *cobra.Command, path string) (_ *host.Package, written []string, err error) {
	ofAnotherHost := warnOfAnotherHost(cmd, path)
	c, err := catalogueOf(cmd)
	if err != nil {
		return nil, nil, err
	}
	dir := pluginDir(path)
	if isFile(dir) || ofAnotherHost {
		return buildAndCheck(cmd, c, path)
	}
	update := func(files project.Files, err error) error {
		if err != nil || len(files) == 0 {
			return err
		}
		changed, err := files.Update(dir)
		written = append(written, changed...)
		return err
	}
	if err := update(project.FreshSDK(c, os.DirFS(dir), cmd.Flags().Changed(catalogueFlag))); err != nil {
		return nil, nil, err
	}
	pkg, compiled, err := buildAndCheck(cmd, c, path)
	if err != nil {
		return nil, nil, err
	}
	written = append(written, compiled...)
	if pkg.Rules == nil { // they describe the host to code
		err = update(project.Generated(c))
	}
	return pkg, written, err
}

// buildAndCheck compiles a plugin and sees that it starts. The package, which
// is the first if there are several, serves only to describe it.
func buildAndCheck(cmd *cobra.Command, c *extension.Catalogue, path string) (_ *host.Package, written []string, err error) {
	written, err = project.Compile(cmd.Context(), c.Catalogue, pluginDir(path))
	if err != nil {
		return nil, nil, err
	}
	r, err := openRehearsal(cmd.Context(), c.Catalogue, rehearsalOptions{})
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
