// Package worddiff finds the words that a rewrite changed.
package worddiff

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// Change is what happened to a stretch of text.
type Change int

// The changes.
const (
	Removed = Change(diffmatchpatch.DiffDelete)
	Kept    = Change(diffmatchpatch.DiffEqual)
	Added   = Change(diffmatchpatch.DiffInsert)
)

// Piece is a stretch of either text.
type Piece struct {
	Change Change
	Text   string
}

// Diff returns pieces that spell before without the added ones, and after
// without the removed ones.
func Diff(before, after string) []Piece {
	// The library compares runes, so each distinct word stands in as one.
	const first = 0x10000 // past the surrogates
	var words []string
	numbers := map[string]rune{}
	number := func(text string) (runes []rune) {
		for text != "" {
			word := text[:wordLength(text)]
			if _, seen := numbers[word]; !seen {
				numbers[word], words = first+rune(len(words)), append(words, word)
			}
			runes, text = append(runes, numbers[word]), text[len(word):]
		}
		return runes
	}
	old, fresh := number(before), number(after)
	if first+len(words) > unicode.MaxRune {
		return []Piece{{Removed, before}, {Added, after}}
	}
	var pieces []Piece
	for _, diff := range diffmatchpatch.New().DiffMainRunes(old, fresh, false) {
		var text strings.Builder
		for _, r := range diff.Text {
			text.WriteString(words[r-first])
		}
		pieces = append(pieces, Piece{Change(diff.Type), text.String()})
	}
	return pieces
}

// wordLength takes a run of letters and digits, or else one character. Chinese
// and Japanese have no spaces, so each of their characters is a word.
func wordLength(text string) int {
	end := strings.IndexFunc(text, func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
	})
	switch end {
	case -1:
		return len(text)
	case 0:
		_, end = utf8.DecodeRuneInString(text)
	}
	return end
}

// Marked is the diff as one text, with [-removed-] and {+added+} words.
func Marked(pieces []Piece) string {
	var marked strings.Builder
	for _, piece := range pieces {
		switch piece.Change {
		case Removed:
			marked.WriteString("[-" + piece.Text + "-]")
		case Added:
			marked.WriteString("{+" + piece.Text + "+}")
		case Kept:
			marked.WriteString(piece.Text)
		}
	}
	return marked.String()
}
