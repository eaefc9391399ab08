package console

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/patchbay-host/patchbay/internal/base/text"
)

// Other people's text. The template escapes markup; these see to what is invisible.

func stringOf(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

// exact is for what the owner approves: every character that is not plainly itself is an escape.
func exact(value any) string {
	lines := strings.Split(strings.ReplaceAll(stringOf(value), "\t", "    "), "\n")
	for i, line := range lines {
		lines[i] = text.Visible(line)
	}
	return strings.Join(lines, "\n")
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\t", "    ")

// regionFlag is the one ordinary use of tag characters, as in the flag of Wales.
var regionFlag = regexp.MustCompile(`^\x{1F3F4}[\x{E0030}-\x{E007A}]{2,6}\x{E007F}`)

// show is for reading. It leaves the spaces, joiners and marks that writing and
// emoji need, and escapes only what can hide or reorder text.
func show(value any) string {
	var shown strings.Builder
	s, flagEnd, previous := lineEnds.Replace(stringOf(value)), 0, ' '
	for at, r := range s {
		if r == '\U0001F3F4' {
			flagEnd = at + len(regionFlag.FindString(s[at:]))
		}
		if at < flagEnd || isOrdinary(r, previous) {
			shown.WriteRune(r)
		} else {
			shown.WriteString(text.Visible(string(r)))
		}
		previous = r
	}
	return shown.String()
}

func isOrdinary(r, previous rune) bool {
	const leftToRightMark, rightToLeftMark, firstTag, lastTag = '\u200e', '\u200f', '\U000E0000', '\U000E007F'
	switch {
	case r == '\n':
		return true
	case unicode.IsControl(r), r >= firstTag && r <= lastTag:
		return false
	case unicode.Is(unicode.Bidi_Control, r) && r != leftToRightMark && r != rightToLeftMark:
		return false
	case unicode.Is(unicode.Cf, r): // which ASCII has no use for, and nothing needs twice
		return previous > unicode.MaxASCII && !unicode.Is(unicode.Cf, previous)
	}
	return true
}

func brief(s string, n int) string {
	if cut := text.CutRunes(s, n); cut != s {
		return cut + "…"
	}
	return s
}

// folded is a text in two parts, of which the second is shown on request.
type folded struct{ Start, Rest string }

// fold leaves a text whole unless that would be much longer than its start.
func fold(s string) folded {
	const lines, characters = 12, 900
	start := text.CutRunes(s, characters)
	if parts := strings.SplitAfterN(start, "\n", lines+1); len(parts) > lines {
		start = strings.Join(parts[:lines], "")
	} else if space := strings.LastIndexAny(start, " \n"); space > len(start)/2 && start != s {
		start = start[:space+1]
	}
	rest := s[len(start):]
	if len(rest) < characters/2 && strings.Count(rest, "\n") < lines/2 {
		return folded{Start: s}
	}
	return folded{start, rest}
}
