package text

import "testing"

func TestText(t *testing.T) {
	for got, want := range map[string]string{
		Plain("\x1b[2J\x1b]0;title\x07a\rb\u009b\u202e\tc\n"): "ab\tc\n",
		Line(" two\r\n lines "):                               "two lines",
		CutBytes("яяя", 5):                                    "яя",
		CutRunes("中文字", 2):                                    "中文",
		Nearest("Cancle", []string{"confirm", "cancel"}):      "cancel",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
