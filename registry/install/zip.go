package install

import (
	"archive/zip"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/patchbay-host/patchbay/internal/base/pluginfiles"
	"github.com/patchbay-host/patchbay/internal/script/made"
	"github.com/patchbay-host/patchbay/manifests"
	"golang.org/x/text/encoding/charmap"
)

const zipEncrypted = 1 // a bit of an entry's flags

// unzip returns an archive's plugin. Nothing of it touches the disk.
func unzip(c *manifests.Catalogue, file string) (*snapshot, error) {
	archive, err := zip.OpenReader(file)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // which is refused below, by name
		return nil, fmt.Errorf("this is not a folder, a whole ZIP, a .tgz or a script (%w)", err)
	}
	defer archive.Close()
	s := newSnapshot(c)
	for _, entry := range archive.File {
		name, err := entryName(entry.Name)
		switch {
		case err != nil:
			return nil, err
		case name == "." || pluginfiles.IsClutter(name):
			continue
		case entry.Flags&zipEncrypted != 0:
			return nil, errors.New("the ZIP has a password; unpack it, and install the folder")
		}
		entry.Name = strings.ReplaceAll(entry.Name, `\`, "/") // by which a folder is recognised
		if err := s.add(name, entry.FileInfo(), entry.Open); err != nil {
			return nil, err
		}
	}
	return unwrap(s)
}

func entryName(stored string) (string, error) {
	name := stored
	if !utf8.ValidString(name) {
		name, _ = charmap.CodePage437.NewDecoder().String(name) // the format's own encoding, in which every byte is valid
	}
	name = strings.ReplaceAll(name, `\`, "/") // as Windows PowerShell writes them
	hasDrive := len(name) > 1 && name[1] == ':'
	if path.IsAbs(name) || hasDrive || slices.Contains(strings.Split(name, "/"), "..") || strings.ContainsRune(name, 0) {
		return "", fmt.Errorf("the entry %.200q lies outside the package; pack it again from inside its folder", stored)
	}
	return path.Clean(name), nil
}

// unwrap finds the plugin inside the folders that zipping one puts around it.
func unwrap(s *snapshot) (*snapshot, error) {
	var roots []string
	for _, name := range s.names() {
		if base := path.Base(name); base == manifests.FileName || slices.Contains(made.Entries, base) {
			roots = append(roots, path.Dir(name))
		}
	}
	if len(roots) == 0 || slices.Contains(roots, ".") {
		return capture(s.catalogue, s.MapFS) // which leaves out all that no signature or digest covers
	}
	top := slices.MinFunc(roots, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	for _, root := range roots {
		if !strings.HasPrefix(root+"/", top+"/") {
			return nil, fmt.Errorf("the ZIP holds plugins in both %.200q and %.200q; unpack it, and install one folder", top, root)
		}
	}
	inner, err := fs.Sub(s.MapFS, top)
	if err != nil {
		return nil, err
	}
	return capture(s.catalogue, inner)
}
