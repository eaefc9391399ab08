// Package text makes other people's text safe to store, cut and show.
package text

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns a text file as UTF-8, honouring a byte-order mark.
func Decode(file []byte) ([]byte, error) {
	decoded, _, err := transform.Bytes(xunicode.BOMOverride(transform.Nop), file)
	return decoded, err
}

// CutBytes returns at most n bytes of s, ending on a character boundary. Like
// CutRunes it copies what it cuts, so that keeping that does not keep all of s.
func CutBytes(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return strings.Clone(s[:n])
}

// CutRunes returns at most n characters of s.
func CutRunes(s string, n int) string {
	for at := range s {
		if n--; n < 0 {
			return strings.Clone(s[:at])
		}
	}
	return s
}

var escapeSequence = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\))`)

// Plain removes what a terminal would obey rather than show: escape sequences,
// controls other than newline and tab, and changes of writing direction.
func Plain(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, escapeSequence.ReplaceAllString(s, ""))
}

// Visible writes each character that a screen would obey or hide as an escape,
// newlines included. Dropping them, as Plain does, would show the owner a
// command or a path other than the one that they approve.
func Visible(s string) string {
	var shown strings.Builder
	for _, r := range s {
		if unicode.IsPrint(r) {
			shown.WriteRune(r)
		} else {
			shown.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return shown.String()
}

// Line is [Plain] on one line, so that s cannot pose as further output.
func Line(s string) string { return strings.Join(strings.Fields(Plain(s)), " ") }

// Abridge is CutBytes that shows, by an ellipsis, where it has cut.
func Abridge(s string, n int) string {
	const ellipsis = "…"
	if len(s) <= n {
		return s
	}
	return CutBytes(s, n-len(ellipsis)) + ellipsis
}
