// Package project works on an author's folder: it writes a new one, builds its
// code, and packs it.
package project

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/author/contracts"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/sdk"
)

// Files is some of a folder, by slash-separated name.
type Files map[string][]byte

// Names returns the names in order.
func (f Files) Names() []string { return slices.Sorted(maps.Keys(f)) }

// Generated returns the two files that describe the host to a plugin's author.
func Generated(c *manifests.Catalogue, capabilities []byte) Files {
	return Files{"capabilities.json": capabilities, contracts.FileName: contracts.Declarations(c)}
}

// Languages are those that Scaffold knows, the default first.
var Languages = []string{"js", "ts", "go"}

const (
	goModule  = "github.com/patchbay-host/patchbay"
	goVersion = "1.26"
	goSDKDir  = "third_party/patchbay"
)

// Templates are the plugins that Scaffold can write, the default first.
var Templates = []string{"board", "guard"}

// Scaffold returns one of the Templates, working, in one of the Languages. The
// id must be valid.
func Scaffold(id, lang, name string) (Files, error) {
	values := map[string]string{"ID": id, "Lang": lang, "Entry": "plugin." + lang, "Source": "plugin." + lang}
	values["Description"] = "Counts clicks on the board, and asks assistants to be brief."
	folders := []string{"templates/common", "templates/" + lang}
	if name == "guard" { // whose files replace some of the others
		values["Guard"], values["Description"] = "yes", "Keeps assistants from publishing, and asks before they change production."
		folders = append(folders, "templates/guard/common", "templates/guard/"+lang)
	}
	files := Files{}
	if lang == "go" {
		values["Entry"], values["Source"] = "plugin.wasm", "main.go"
		values["Module"], values["GoVersion"] = strings.ReplaceAll(id, ".", "-"), goVersion
		if err := files.addGoSDK(); err != nil {
			return nil, err
		}
	}
	render := func(name string, content []byte) error {
		name, isTemplate := strings.CutSuffix(name, ".tmpl")
		files[name] = content
		if !isTemplate {
			return nil
		}
		var rendered bytes.Buffer
		err := template.Must(template.New(name).Parse(string(content))).Execute(&rendered, values)
		files[name] = rendered.Bytes()
		return err
	}
	for _, folder := range folders {
		if err := eachFile(sdk.Sources, folder, render); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// addGoSDK makes a module of the two packages that a Go plugin imports.
func (f Files) addGoSDK() error {
	f[goSDKDir+"/go.mod"] = fmt.Appendf(nil, "module %s\n\ngo %s\n", goModule, goVersion)
	into := func(dir string) func(string, []byte) error {
		return func(name string, content []byte) error {
			if path.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go") && name != "source.go" {
				f[path.Join(goSDKDir, dir, name)] = content
			}
			return nil
		}
	}
	return errors.Join(eachFile(abi.Source, ".", into("abi")), eachFile(sdk.Sources, "plugin", into("sdk/plugin")))
}

// eachFile visits the files beneath dir, by their names within it.
func eachFile(folder fs.FS, dir string, visit func(name string, content []byte) error) error {
	return fs.WalkDir(folder, dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(folder, name)
		if err != nil {
			return err
		}
		return visit(strings.TrimPrefix(name, dir+"/"), content)
	})
}

// Create writes the files into dir, or none of them if any exists.
func (f Files) Create(dir string) error {
	for _, name := range f.Names() {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return fmt.Errorf("%s exists already, and init never overwrites; choose another name, or move it away", filepath.Join(dir, name))
		}
	}
	for _, name := range f.Names() {
		target := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return err
		}
		file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if err != nil {
			return err
		}
		_, err = file.Write(f[name])
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return nil
}

// Update writes the files that differ from those in dir, and returns their
// names. It leaves the others alone, so as not to wake whatever watches them.
func (f Files) Update(dir string) (changed []string, err error) {
	root, err := os.OpenRoot(dir) // a link in someone else's plugin must not aim the write
	if err != nil {
		return nil, err
	}
	defer root.Close()
	for _, name := range f.Names() {
		if old, err := root.ReadFile(name); err == nil && bytes.Equal(old, f[name]) {
			continue
		}
		hidden := path.Join(path.Dir(name), "."+path.Base(name)+".new")
		if err := errors.Join(root.MkdirAll(path.Dir(name), 0o755), root.WriteFile(hidden, f[name], 0o644)); err != nil {
			return changed, err
		}
		if err := root.Rename(hidden, name); err != nil {
			return changed, err
		}
		changed = append(changed, name)
	}
	return changed, nil
}
