// Package glob matches paths inside a folder against patterns such as docs/**/*.md.
//
// A part of a pattern is as in [path.Match], or is ** for any number of parts. A
// name that begins with a dot is matched only by a part that does, so that no
// wildcard gives away .env or .git.
package glob

import (
	"errors"
	"io/fs"
	"path"
	"strings"
)

const (
	anyParts = "**"
	// maxAnyParts keeps matching quick, which takes a path's depth to this power.
	maxAnyParts = 2
)

// Check says what is wrong with a pattern.
func Check(pattern string) error {
	switch {
	case strings.Contains(pattern, `\`):
		return errors.New("it has a backslash; separate folders with /")
	case strings.HasSuffix(pattern, "/"):
		return errors.New("it names a folder; add ** for the files in it")
	case !fs.ValidPath(pattern) || pattern == ".":
		return errors.New(`it is not a plain path inside the project; write one such as "docs/**"`)
	case strings.ContainsAny(pattern, "{}"):
		return errors.New("braces are not supported; list each pattern")
	case strings.Count(pattern, anyParts) > maxAnyParts:
		return errors.New("it has ** more than twice; simplify it")
	}
	for part := range strings.SplitSeq(pattern, "/") {
		if part != anyParts && strings.Contains(part, anyParts) {
			return errors.New(`** must stand alone between slashes, as in "**/*.md"`)
		}
		if _, err := path.Match(part, ""); err != nil {
			return errors.New("it has a [ with no ]")
		}
	}
	return nil
}

// Match reports whether a valid pattern matches a file.
func Match(pattern, file string) bool {
	return match(strings.Split(pattern, "/"), strings.Split(file, "/"), false)
}

// Enters reports whether a valid pattern could match a file below a folder.
func Enters(pattern, folder string) bool {
	return folder == "." || match(strings.Split(pattern, "/"), strings.Split(folder, "/"), true)
}

func match(parts, names []string, isFolder bool) bool {
	if len(names) == 0 {
		return isFolder == (len(parts) > 0)
	}
	if len(parts) == 0 {
		return false
	}
	if parts[0] == anyParts {
		if match(parts[1:], names, isFolder) {
			return true
		}
		endsHere := len(parts) == 1 && len(names) == 1
		return !isHidden(names[0]) && (endsHere || match(parts, names[1:], isFolder))
	}
	matches, _ := path.Match(parts[0], names[0])
	return matches && isHidden(parts[0]) == isHidden(names[0]) && match(parts[1:], names[1:], isFolder)
}

func isHidden(name string) bool { return strings.HasPrefix(name, ".") }
