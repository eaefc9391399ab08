package transfer

import (
	"fmt"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/patchbay-host/patchbay/abi"
)

// validName reports whether name is safe as one step of a path.
func validName(name string) bool {
	return name != "" && name != "." && name != ".." && !strings.ContainsFunc(name, func(r rune) bool {
		return r == '/' || r == '\\' || r == utf8.RuneError || unicode.IsControl(r)
	})
}

// checkPath accepts only the one spelling of a path in a storage.
func checkPath(path string) error {
	valid := strings.HasPrefix(path, "/")
	for _, name := range steps(path) {
		valid = valid && validName(name)
	}
	if !valid {
		return fail(BadRequest, "%q is not a path in a storage: it must start with /, and have no . or .., no double slash and no slash at the end", path)
	}
	return nil
}

func steps(path string) []string {
	if path == "/" {
		return nil
	}
	return strings.Split(strings.TrimPrefix(path, "/"), "/")
}

// within reports whether a clean path is root or lies below it.
func within(root, path string) bool {
	return path == root || strings.HasPrefix(path, strings.TrimSuffix(root, "/")+"/")
}

// unfit says why a name cannot go on a device, or returns "".
func (s *Service) unfit(name string) string {
	switch at := strings.IndexAny(name, `\:*?"<>|`); {
	case at >= 0:
		return fmt.Sprintf("it contains %q", name[at])
	case !validName(name):
		return "it contains a control character or is not UTF-8"
	case strings.HasSuffix(name, ".") || strings.HasSuffix(name, " "):
		return "it ends in a dot or a space"
	case len(name) > s.limits.DeviceNameBytes || len(utf16.Encode([]rune(name))) > s.limits.DeviceNameUnits:
		return fmt.Sprintf("it is longer than %d characters or %d bytes", s.limits.DeviceNameUnits, s.limits.DeviceNameBytes)
	}
	return ""
}

// refuseName is the error for an entry that the device cannot take.
func refuseName(path, reason string) *abi.Error {
	return fail(BadRequest, "The device cannot take the name %q: %s", path, reason).With("path", path).Next("Rename it, and plan again.")
}

// resolveLocal resolves the links in as much of an absolute path as exists, so
// that a permission can be checked before anything is said about the path.
func resolveLocal(path string) (string, error) {
	if !filepath.IsAbs(path) {
		return "", fail(BadRequest, "The local path %q must be absolute", path)
	}
	missing := ""
	for {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return filepath.Join(resolved, missing), nil
		}
		path = filepath.Clean(path)
		path, missing = filepath.Dir(path), filepath.Join(filepath.Base(path), missing)
	}
}
