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

	"github.com/google/renameio/v2"
	"github.com/patchbay-host/patchbay/internal/base/atomicfile"
	"github.com/patchbay-host/patchbay/internal/catalogue/bindings"
	"github.com/patchbay-host/patchbay/internal/catalogue/extension"
	"github.com/patchbay-host/patchbay/sdk"
)

// Files is some of a folder, by slash-separated name.
type Files map[string][]byte

// Names returns the names in order.
func (f Files) Names() []string { return slices.Sorted(maps.Keys(f)) }

// CatalogueFile is a plugin's copy of its host's catalogue.
const CatalogueFile = "capabilities.json"

// Generated returns the two files that describe the host to a plugin's author.
func Generated(c *extension.Catalogue) (Files, error) {
	contracts, err := bindings.TypeScript(c)
	return Files{CatalogueFile: c.Document, "contracts.d.ts": contracts}, err
}

// Flags returns what an author's commands need, in the plugin's folder, to know c.
func Flags(c *extension.Catalogue) string {
	if len(c.Own.Names()) == 0 {
		return ""
	}
	return " --catalogue " + CatalogueFile
}

// Templates are the plugins that Scaffold can write, the default first.
var Templates = []string{"board", "guard", RulesTemplate}

// RulesTemplate has no code, and so no language.
const RulesTemplate = "rules"

// Scaffold returns one of the Templates, working, in one of the Languages. The
// id must be valid.
func Scaffold(c *extension.Catalogue, id, lang, name string) (Files, error) {
	if name == RulesTemplate {
		values := map[string]string{"ID": id, "Description": "Keeps assistants from publishing, and asks before what is hard to take back."}
		return Files{}.render(values, "templates/rules")
	}
	files, err := Generated(c)
	if err != nil {
		return nil, err
	}
	values := map[string]string{"ID": id, "Lang": lang, "Entry": "plugin." + lang, "Source": "plugin." + lang, "Flags": Flags(c)}
	values["Description"] = "Counts clicks on the board, and asks assistants to be brief."
	folders := []string{"templates/common", "templates/" + lang}
	if name == "guard" { // whose files replace some of the others
		values["Guard"], values["Description"] = "yes", "Keeps assistants from publishing, and asks before they change production."
		folders = append(folders, "templates/guard/common", "templates/guard/"+lang)
	}
	if language := findCompiled(func(l compiled) bool { return l.name == lang }); language != nil {
		values["Compiled"], values["Entry"], values["Source"] = "yes", "plugin.wasm", language.source
		values["Module"], values["GoVersion"] = strings.ReplaceAll(id, ".", "-"), goVersion
		values["Crate"] = crateName(id)
		carried, err := language.sdk(c)
		if err != nil {
			return nil, err
		}
		maps.Copy(files, carried)
	}
	return files.render(values, folders...)
}

// render adds the files of some templates, a later one's in place of an earlier one's.
func (f Files) render(values map[string]string, folders ...string) (Files, error) {
	add := func(name string, content []byte) error {
		name, isTemplate := strings.CutSuffix(name, ".tmpl")
		f[name] = content
		if !isTemplate {
			return nil
		}
		var rendered bytes.Buffer
		err := template.Must(template.New(name).Parse(string(content))).Execute(&rendered, values)
		f[name] = rendered.Bytes()
		return err
	}
	for _, folder := range folders {
		if err := eachFile(sdk.Sources, folder, add); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// crateName is in snake case, and starts with a letter, whatever the id.
func crateName(id string) string {
	words := strings.FieldsFunc(strings.ToLower(id), func(r rune) bool { return strings.ContainsRune("._-", r) })
	return "plugin_" + strings.Join(words, "_")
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
		if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
			return changed, err
		}
		if err := atomicfile.Write(name, f[name], 0o644, renameio.WithRoot(root)); err != nil {
			return changed, err
		}
		changed = append(changed, name)
	}
	return changed, nil
}
