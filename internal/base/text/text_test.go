package text

import (
	"strings"
	"testing"
)

func TestText(t *testing.T) {
	for got, want := range map[string]string{
		Plain("\x1b[2J\x1b]0;title\x07a\rb\u009b\u202e\tc\n"): "ab\tc\n",
		Line(" two\r\n lines "):                               "two lines",
		CutBytes("яяя", 5):                                    "яя",
		CutRunes("中文字", 2):                                    "中文",
		Nearest("Cancle", []string{"confirm", "cancel"}):      "cancel",
		Suggest("talyl", []string{"notes", "tally"}):          "did you mean tally?",
		Suggest("nope", []string{"tally"}):                    "choose from tally",
		Suggest("nope", strings.Fields("a b c d f g h")):      "choose from a, b, c, d, f and 2 more",
		Suggest("nope", nil):                                  "",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
