package disk

import (
	"path"
	"strings"
)

// HasWildcard reports whether a pattern can match more than one name.
func HasWildcard(pattern string) bool {
	inSet := false
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '*', c == '?', c == ']' && inSet:
			return true
		case c == '[':
			inSet = true
		}
	}
	return false
}

// Escape returns the pattern that matches only text.
func Escape(text string) string {
	var escaped strings.Builder
	for i := range len(text) {
		if strings.IndexByte(`*?[]\`, text[i]) >= 0 {
			escaped.WriteByte('\\')
		}
		escaped.WriteByte(text[i])
	}
	return escaped.String()
}

// Unescape undoes [Escape].
func Unescape(pattern string) string {
	var text strings.Builder
	for i := 0; i < len(pattern); i++ {
		if pattern[i] == '\\' && i+1 < len(pattern) {
			i++
		}
		text.WriteByte(pattern[i])
	}
	return text.String()
}

// shellSets spells a shell's sets as [path.Match] takes them.
var shellSets = strings.NewReplacer(
	"[!", "[^", "[-", `[\-`, "-]", `\-]`,
	"[:alnum:]", "0-9A-Za-z", "[:alpha:]", "A-Za-z", "[:digit:]", "0-9", "[:lower:]", "a-z", "[:upper:]", "A-Z",
	"[:space:]", " \t\n", "[:xdigit:]", "0-9A-Fa-f", "[:punct:]", "!-/:-@\\[-`{-~",
)

// MatchName reports whether a shell's pattern matches one name, hidden or not.
func MatchName(pattern, name string) bool {
	if strings.Contains(pattern, "[") {
		pattern = shellSets.Replace(pattern)
	}
	matches, _ := path.Match(pattern, name) // a pattern that is broken matches nothing
	return matches
}

// MatchText is [MatchName] for a whole path, in which a wildcard also matches a slash.
func MatchText(pattern, text string) bool {
	const noSlash = "\x00"
	return MatchName(strings.ReplaceAll(pattern, "/", noSlash), strings.ReplaceAll(text, "/", noSlash))
}

// MatchPath reports whether a pattern matches a path, with ** for any number of names.
func MatchPath(pattern, name string) bool {
	names := strings.Split(name, "/")
	// reached[i] holds if the steps so far match the first i names.
	reached := make([]bool, len(names)+1)
	reached[0] = true
	for step := range strings.SplitSeq(pattern, "/") {
		next := make([]bool, len(reached))
		for i := range next {
			if step == "**" {
				next[i] = reached[i] || i > 0 && next[i-1]
			} else {
				next[i] = i > 0 && reached[i-1] && MatchName(step, names[i-1])
			}
		}
		reached = next
	}
	return reached[len(names)]
}

// Alternatives expands the braces in a pattern, such as *.{js,ts}. One that would
// give too many stays as it is.
func Alternatives(pattern string) []string {
	const most = 64
	var done []string
	for pending := []string{pattern}; len(pending) > 0; pending = pending[1:] {
		if len(done)+len(pending) > most {
			return []string{pattern}
		}
		before, after, closed := strings.Cut(pending[0], "}")
		open := strings.LastIndexByte(before, '{')
		if !closed || open < 0 || len(pattern) > most*most {
			done = append(done, pending[0])
			continue
		}
		for choice := range strings.SplitSeq(before[open+1:], ",") {
			pending = append(pending, before[:open]+choice+after)
		}
	}
	return done
}
