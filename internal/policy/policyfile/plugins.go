package policyfile

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/plugins"
)

// DigestPrefix begins a plugin's digest.
const DigestPrefix = "sha256:"

// Plugin is one that a policy names.
type Plugin struct {
	Source Source `json:"source"`
	// Digest is as it is written, and may be missing. Whoever fetches the plugin checks it.
	Digest   string            `json:"digest,omitempty"`
	Settings map[string]string `json:"settings,omitempty"`
	Line     int               `json:"-"`
}

// IsPinned reports whether its digest has the right form.
func (p Plugin) IsPinned() bool {
	digits, found := strings.CutPrefix(p.Digest, DigestPrefix)
	sum, err := hex.DecodeString(digits)
	return found && err == nil && len(sum) == sha256.Size
}

// Source is builtin:NAME, a release's URL, or ./ and a path in the workspace.
type Source string

// IsBuiltin reports whether it comes with patchbay.
func (s Source) IsBuiltin() bool { return strings.HasPrefix(string(s), plugins.Prefix) }

// IsRelease reports whether it has to be downloaded.
func (s Source) IsRelease() bool { return strings.HasPrefix(string(s), "https://") }

// ParseSource takes a source as people write it.
func ParseSource(written string) (Source, error) {
	written = strings.TrimSpace(written)
	lower, name := strings.ToLower(written), path.Clean(strings.ReplaceAll(written, `\`, "/"))
	switch {
	case written == "":
		return "", errors.New(`a plugin needs a source, such as "./tools/guard", "builtin:checks" or a release's URL`)
	case strings.HasPrefix(lower, plugins.Prefix):
		return Source(lower), nil
	case strings.HasPrefix(lower, "https://"):
		return Source("https://" + written[len("https://"):]), nil
	case strings.Contains(written, "://"):
		return "", errors.New("a release's URL begins with https://")
	case !filepath.IsLocal(name) || strings.HasPrefix(name, "~") || strings.Index(name, ":") == 1:
		return "", fmt.Errorf("the source %.200q lies outside the repository; copy the plugin into it", written)
	}
	return Source("./" + name), nil
}

// Locate returns the real path of a source that is in the workspace.
func (s Source) Locate(workspace string) (string, error) {
	root, err := os.OpenRoot(workspace)
	if err != nil {
		return "", err
	}
	defer root.Close()
	info, err := root.Stat(string(s))
	switch {
	case errors.Is(err, os.ErrNotExist):
		return "", errors.New("the repository has no such folder")
	case err != nil:
		return "", errUnreadable(err)
	case !info.IsDir() && !strings.EqualFold(path.Ext(string(s)), ".zip"):
		return "", errors.New("it is neither a plugin's folder nor a ZIP")
	}
	return filepath.EvalSymlinks(filepath.Join(workspace, string(s)))
}

func (r reader) plugins(value any) (all []Plugin, _ error) {
	tables, isList := value.([]any)
	switch {
	case value != nil && !isList:
		return nil, r.mistake(".plugin", "begin each plugin with [[plugin]], in two pairs of brackets")
	case len(tables) > r.limits.PolicyPlugins:
		return nil, r.mistake(".plugin", "there are %d plugins, and the most is %d", len(tables), r.limits.PolicyPlugins)
	}
	for i, table := range tables {
		p, err := r.plugin(fmt.Sprint(".plugin.", i), table)
		if err != nil {
			return nil, err
		}
		all = append(all, p)
	}
	return all, nil
}

func (r reader) plugin(path string, value any) (p Plugin, _ error) {
	table, _ := value.(map[string]any)
	members, err := r.members(path, "a plugin", table, "source", "digest", "settings")
	if err != nil {
		return p, err
	}
	source, _ := members["source"].(string)
	p.Source, err = ParseSource(source)
	if err != nil {
		return p, r.mistake(path+".source", "%v", err)
	}
	digest, isText := members["digest"].(string)
	switch {
	case members["digest"] == nil:
	case p.Source.IsBuiltin():
		return p, r.mistake(path+".digest", "a built-in plugin has no digest, since it changes with patchbay; delete it")
	case !isText:
		return p, r.mistake(path+".digest", "digest must be a text; patchbay policy add writes it")
	}
	p.Digest, p.Line = strings.ToLower(strings.TrimSpace(digest)), r.lineOf(path+".source")
	p.Settings, err = r.settings(path, members["settings"])
	return p, err
}

func (r reader) settings(path string, value any) (map[string]string, error) {
	table, isTable := value.(map[string]any)
	if value != nil && !isTable {
		return nil, r.mistake(path+".settings", `write the settings as settings = { key = "value" }`)
	}
	settings := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(table)) {
		switch table[key].(type) {
		case string, bool, int64, float64:
			settings[key] = fmt.Sprint(table[key])
		default:
			return nil, r.mistake(path+".settings."+key, "the setting %.80q must be a text, a number, true or false", key)
		}
	}
	return settings, nil
}
