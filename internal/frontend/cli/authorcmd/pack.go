package authorcmd

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"

	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/author/project"
	"github.com/patchbay-host/patchbay/internal/catalogue/extension"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/spf13/cobra"
)

type packReport struct {
	Bytes  int      `json:"bytes"`
	File   string   `json:"file"`
	Files  []string `json:"files"`
	SHA256 string   `json:"sha256"`
	Signer string   `json:"signer,omitempty"`
}

// Pack is patchbay pack.
func Pack() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pack [DIR]",
		Short: "Write a plugin as a ZIP to install",
		Long: `Build and check the plugin. Then write a ZIP of its manifest, its code, its README and licence,
its dependencies' licences, capabilities.json and contracts.d.ts. The same files always give the same bytes.

With --sign, the ZIP also has a list of its files, and an SSH signature of that list. Whoever installs
it sees the key's fingerprint, and their host then refuses an update by another key.`,
		Args: cobra.MaximumNArgs(1),
	}
	output := cmd.Flags().StringP("output", "o", "", "write this `FILE`, and not DIR/dist/ID-VERSION.zip")
	keyFile := cmd.Flags().String("sign", "", "sign with this `SSH_KEY`: a private key's file, or the .pub file of one in ssh-agent")
	addCatalogueFlag(cmd)
	asJSON := cmdio.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("sign") && *keyFile == "" { // as from a variable that is not set
			return cmdio.Usagef("--sign needs a key's file")
		}
		path := dirArgument(args)
		if isLoneRules(path) {
			return fmt.Errorf("%s is no plugin by itself; write one for it with patchbay init NAME --template rules", path)
		}
		c, err := catalogueFor(cmd, path)
		if err != nil {
			return err
		}
		pkg, _, err := buildAndCheck(cmd, c, path)
		if err != nil {
			return err
		}
		files, err := packageFiles(cmd.Context(), c, path, pkg)
		if err != nil {
			return err
		}
		var signer string
		if *keyFile != "" {
			signer, err = sign(cmd, files, *keyFile)
			if err != nil {
				return err
			}
		}
		archive, err := files.Zip()
		if err != nil {
			return err
		}
		dir, name := archivePlace(path, pkg, *output)
		if _, err := (project.Files{name: archive}).Update(dir); err != nil {
			return err
		}
		file := filepath.Join(dir, name)
		sum := fmt.Sprintf("%x", sha256.Sum256(archive))
		if *asJSON {
			return cmdio.PrintJSON(cmd.OutOrStdout(), packReport{len(archive), file, files.Names(), sum, signer})
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s: %d files, %d bytes\nSHA-256 %s\n", file, len(files), len(archive), sum)
		printSigner(cmd.OutOrStdout(), signer)
		return err
	}
	return cmd
}

// archivePlace returns where the ZIP goes: a folder, and a name within it.
func archivePlace(path string, pkg *host.Package, output string) (dir, name string) {
	if output != "" {
		return filepath.Dir(output), filepath.Base(output)
	}
	dir = pluginDir(path)
	if isFile(dir) {
		dir = filepath.Dir(dir)
	}
	return dir, "dist/" + pkg.Manifest.ID + "-" + pkg.Manifest.Version + ".zip"
}

func packageFiles(ctx context.Context, c *extension.Catalogue, path string, pkg *host.Package) (project.Files, error) {
	folder, closeFolder, err := openPlugin(ctx, path)
	if err != nil {
		return nil, err
	}
	defer closeFolder()
	files, err := project.Collect(c.Catalogue, folder, pkg.Files)
	if err != nil {
		return nil, locate(path, err)
	}
	if pkg.Rules != nil {
		return files, nil
	}
	generated, err := project.Generated(c)
	maps.Copy(files, generated)
	return files, err
}
