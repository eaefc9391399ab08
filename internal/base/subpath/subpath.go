// Package subpath compares clean, absolute paths by their text.
package subpath

import "strings"

// Within reports whether a path is a folder, or lies below it. Nothing is within "".
func Within(path, folder string) bool {
	rest, found := strings.CutPrefix(path, folder)
	return found && folder != "" && (rest == "" || rest[0] == '/' || folder == "/")
}
