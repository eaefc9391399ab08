package worddiff

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestMarked(t *testing.T) {
	for got, want := range map[string]string{
		Marked(Diff("my key is secret1.", "my key is hidden.")): "my key is [-secret1-]{+hidden+}.",
		Marked(Diff("总结提交", "总结最近提交")):                          "总结{+最近+}提交",
		Marked(Diff("gone", "")):                                "[-gone-]",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestPiecesSpellBothTexts(t *testing.T) {
	random, words := rand.New(rand.NewPCG(1, 2)), []string{"a", "bc", " ", "\n", "я", "中", "🎛️", "\xff", "."}
	text := func() (s string) {
		for range random.IntN(30) {
			s += words[random.IntN(len(words))]
		}
		return s
	}
	for range 500 {
		before, after := text(), text()
		var old, fresh strings.Builder
		for _, piece := range Diff(before, after) {
			if piece.Change != Added {
				old.WriteString(piece.Text)
			}
			if piece.Change != Removed {
				fresh.WriteString(piece.Text)
			}
		}
		if old.String() != before || fresh.String() != after {
			t.Fatalf("%q to %q gave %q to %q", before, after, &old, &fresh)
		}
	}
}
