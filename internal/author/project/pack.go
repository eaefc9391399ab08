package project

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/patchbay-host/patchbay/manifests"
)

// shipped are the beginnings of the names, in upper case, that go with any package.
var shipped = []string{"README", "LICENSE", "LICENCE", "COPYING", "NOTICE", "CHANGELOG"}

// Collect reads what a package needs: its code, its manifest, and its papers.
// Nothing else goes in, so that a stray .env or settings.json is never published.
func Collect(c *manifests.Catalogue, folder fs.FS, code []string) (Files, error) {
	entries, err := fs.ReadDir(folder, ".")
	if err != nil {
		return nil, err
	}
	names := slices.Clone(code)
	for _, entry := range entries {
		isPaper := slices.ContainsFunc(shipped, func(prefix string) bool { return strings.HasPrefix(strings.ToUpper(entry.Name()), prefix) })
		if !entry.IsDir() && (isPaper || entry.Name() == manifests.FileName) {
			names = append(names, entry.Name())
		}
	}
	files := Files{}
	for _, name := range names {
		if files[name], err = manifests.ReadFile(folder, name, c.Bounds().ModuleBytes); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// Zip returns an archive that depends only on the files' names and contents.
func (f Files) Zip() ([]byte, error) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, name := range f.Names() {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)}
		header.SetMode(0o644)
		file, err := w.CreateHeader(header)
		if err == nil {
			_, err = file.Write(f[name])
		}
		if err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return archive.Bytes(), err
}
