package project

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"strings"
	"time"

	"github.com/patchbay-host/patchbay/internal/author/sshkey"
	"github.com/patchbay-host/patchbay/internal/base/pluginfiles"
	"github.com/patchbay-host/patchbay/manifests"
)

// Collect reads what a package needs: its code, its manifest and their papers.
func Collect(c *manifests.Catalogue, folder fs.FS, code []string) (Files, error) {
	names, err := pluginfiles.WithPapers(folder, code)
	if err != nil {
		return nil, err
	}
	if _, err := fs.Stat(folder, manifests.FileName); err == nil { // the made format needs none
		names = append(names, manifests.FileName)
	}
	files := Files{}
	for _, name := range names {
		files[name], err = manifests.ReadFile(folder, name, c.Bounds().ModuleBytes)
		if err != nil {
			return nil, err
		}
		// A dependency's key, as for its tests, is public already.
		if !strings.Contains("/"+name, "/node_modules/") && sshkey.HasPrivateKey(files[name]) {
			return nil, manifests.Problems{{File: name, Message: "this holds a private key, which the package would publish; move the key out of it"}}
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
