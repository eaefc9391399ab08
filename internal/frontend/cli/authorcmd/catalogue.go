package authorcmd

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/patchbay-host/patchbay"
	"github.com/patchbay-host/patchbay/internal/author/project"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/catalogue/extension"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/spf13/cobra"
)

const catalogueFlag = "catalogue"

func addCatalogueFlag(cmd *cobra.Command) {
	cmd.Flags().String(catalogueFlag, "", "for a program that embeds patchbay: the `FILE` with its own hooks, events and operations")
}

// catalogueOf returns the built-in catalogue, with what --catalogue adds to it.
func catalogueOf(cmd *cobra.Command) (*extension.Catalogue, error) {
	if !cmd.Flags().Changed(catalogueFlag) {
		return &extension.Catalogue{Catalogue: program.Catalogue(), Document: patchbay.Capabilities()}, nil
	}
	file := cmd.Flag(catalogueFlag).Value.String()
	own, err := readEntries(file)
	if err != nil {
		return nil, fmt.Errorf("--catalogue: %w", err)
	}
	c, err := extension.Apply(patchbay.Capabilities(), own)
	if err != nil {
		return nil, fmt.Errorf("--catalogue: %s: %w", file, err)
	}
	return c, nil
}

func readEntries(file string) (extension.Entries, error) {
	builtIn := program.Catalogue()
	content, err := manifests.ReadFile(os.DirFS(filepath.Dir(file)), filepath.Base(file), builtIn.Bounds().CatalogueBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return extension.Entries{}, fmt.Errorf("there is no file %s", file)
	} else if err != nil {
		return extension.Entries{}, err
	}
	return extension.Beyond(builtIn, file, content)
}

// catalogueFor is catalogueOf for the plugin at path, with any warning that it is of another host.
func catalogueFor(cmd *cobra.Command, path string) (*extension.Catalogue, error) {
	warnOfAnotherHost(cmd, path)
	return catalogueOf(cmd)
}

// warnOfAnotherHost reports whether a plugin's capabilities.json has entries that the
// command has not been told of. They are not taken unasked: they may be a stranger's.
func warnOfAnotherHost(cmd *cobra.Command, path string) (warned bool) {
	if cmd.Flags().Changed(catalogueFlag) {
		return false
	}
	file := filepath.Join(pluginDir(path), project.CatalogueFile)
	own, _ := readEntries(file) // a plugin needs no such file
	names := own.Names()
	if len(names) == 0 {
		return false
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "warning: %s is of another host, which has %.80q; add --catalogue %[1]s\n", text.Line(file), names[0])
	return true
}
