package bundle

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

func (s *sources) resolve(args api.OnResolveArgs) (result api.OnResolveResult, err error) {
	result.Namespace = namespace
	switch name := args.Path; {
	case args.Namespace != namespace:
		result.Path = s.Entry
	case path.IsAbs(name) || strings.HasPrefix(name, "file:"):
		err = errOutside(name)
	case name == "." || name == ".." || strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../"):
		result.Path, err = s.resolveRelative(args.Importer, name)
	default:
		result.Path, err = s.resolvePackage(args.Importer, name)
	}
	return result, err
}

func errOutside(name string) error {
	return fmt.Errorf("%.200q lies outside the plugin's folder; copy it in", name)
}

func (s *sources) resolveRelative(importer, name string) (string, error) {
	base := path.Join(path.Dir(importer), name)
	if !fs.ValidPath(base) {
		return "", errOutside(name)
	}
	if file := s.complete(base); file != "" {
		return file, nil
	}
	siblings, _ := fs.ReadDir(s.folder, path.Dir(base))
	for _, sibling := range siblings {
		if other := sibling.Name(); other != path.Base(base) && strings.EqualFold(other, path.Base(base)) {
			return "", fmt.Errorf("there is no file %.200q; write %q, which differs in letter case", name, other)
		}
	}
	return "", fmt.Errorf("there is no file %.200q; correct the import", name)
}

// complete returns the file that base stands for, or "".
func (s *sources) complete(base string) string {
	candidates := []string{base}
	for _, ending := range []string{".ts", ".js", ".mjs", ".json", "/index.ts", "/index.js", "/index.mjs"} {
		candidates = append(candidates, path.Clean(base+ending))
	}
	if stem, ok := strings.CutSuffix(base, "js"); ok { // as TypeScript has its imports written
		candidates = append(candidates, stem+"ts")
	}
	for _, name := range candidates {
		if !staysInside(s.folder, name) {
			return name // for load to refuse, whether or not it exists
		}
		if info, err := fs.Stat(s.folder, name); err == nil && !info.IsDir() {
			return name
		}
	}
	return ""
}

// resolvePackage looks in each node_modules from the importer's up to the plugin's.
func (s *sources) resolvePackage(importer, name string) (string, error) {
	parts := strings.Split(name, "/")
	length := 1
	if strings.HasPrefix(name, "@") {
		length = min(2, len(parts))
	}
	for dir := path.Dir(importer); fs.ValidPath(name); dir = path.Dir(dir) {
		root := path.Join(dir, "node_modules", path.Join(parts[:length]...))
		if file := s.inPackage(root, strings.Join(append([]string{"."}, parts[length:]...), "/")); file != "" {
			return file, nil
		}
		if dir == "." {
			break
		}
	}
	if advice := insteadOfBuiltin(parts[0]); advice != "" {
		return "", fmt.Errorf("%.200q is part of Node, which a plugin does not have; %s", name, advice)
	}
	return "", fmt.Errorf("there is no package %.200q in the plugin's node_modules; install it there, or start a file's name with ./", name)
}

func (s *sources) inPackage(root, subpath string) string {
	var described struct {
		Exports      any
		Module, Main string
	}
	if document, err := s.readFile(path.Join(root, "package.json")); err == nil {
		_ = json.Unmarshal(document, &described) // without it, the package has its index
	}
	exports := described.Exports
	if table, ok := exports.(map[string]any); ok && table[subpath] != nil {
		exports = table[subpath]
	} else if subpath != "." {
		exports, described.Module = nil, subpath
	}
	if file := path.Join(root, cmp.Or(exportedFile(exports), described.Module, described.Main)); fs.ValidPath(file) {
		return s.complete(file)
	}
	return ""
}

// exportedFile picks from a package's conditions those that assume no Node.
func exportedFile(exports any) string {
	conditions, ok := exports.(map[string]any)
	if !ok {
		file, _ := exports.(string)
		return file
	}
	return cmp.Or(exportedFile(conditions["browser"]), exportedFile(conditions["import"]),
		exportedFile(conditions["default"]), exportedFile(conditions["require"]))
}

// builtins says, for Node's modules, what does their work here.
var builtins = []struct{ modules, advice string }{
	{"fs", `keep values with the capabilities storage.get and storage.set, as in bridge.call("storage.set", {key, value}), and import the files that you ship`},
	{"http https http2 net tls dgram dns", `use the capability http.request, and list its "hosts" in plugin.json`},
	{"child_process cluster", "use the capability shell.execute, or have an assistant do it through jobs.create"},
	{"timers worker_threads", "use the globals setTimeout and setInterval, and bridge.request for slow calls"},
	{"os process", `declare "settings" in plugin.json, and read them from config.settings`},
	{"buffer", "Buffer is a global here, so remove the import"},
	{"crypto", "use the globals crypto.randomUUID and crypto.getRandomValues, or a package written in plain JavaScript"},
	{"assert events module path querystring readline stream string_decoder url util vm zlib", generalAdvice},
}

const generalAdvice = "use a package written in plain JavaScript, or see patchbay capabilities for what the host offers"

func insteadOfBuiltin(module string) string {
	bare, prefixed := strings.CutPrefix(module, "node:")
	for _, b := range builtins {
		if slices.Contains(strings.Fields(b.modules), bare) {
			return b.advice
		}
	}
	if prefixed {
		return generalAdvice
	}
	return ""
}
