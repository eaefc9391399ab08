package console

import (
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/mtp/transfer"
)

func TestOrdinaryTextIsShownAsItIs(t *testing.T) {
	for _, ordinary := range []string{
		"全角\u3000空白", "10\u00a0km", "10\u202f%", "👩\u200d💻", "❤\ufe0f\u200d🔥", "می\u200cخواهم", "שלום\u200f!",
		"🏴\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f",
	} {
		if got := show(ordinary); got != ordinary || exact(ordinary) == ordinary {
			t.Errorf("%+q is shown as %+q, and in an approval as %+q", ordinary, got, exact(ordinary))
		}
	}
	for written, want := range map[string]string{
		"a\r\nb\rc": "a\nb\nc", "a\u202eb": `a\u202eb`, "é\u2066b": `é\u2066b`, "pay\u200bpal": `pay\u200bpal`, "\x1b[2J": `\x1b[2J`,
		"é\u200d\u200d": "é\u200d" + `\u200d`, "🙂\U000e0068\U000e0069": `🙂\U000e0068\U000e0069`,
	} {
		if got := show(written); got != want {
			t.Errorf("%+q is shown as %+q", written, got)
		}
	}
}

func TestFoldingLosesNothing(t *testing.T) {
	for text, folds := range map[string]bool{
		"": false, strings.Repeat("line\n", 14): false, strings.Repeat("line\n", 40): true,
		strings.Repeat("字", 1000): false, strings.Repeat("字", 2000): true, strings.Repeat("word ", 400): true,
	} {
		if f := fold(text); f.Start+f.Rest != text || (f.Rest != "") != folds {
			t.Errorf("%.20q of %d bytes folds after %d", text, len(text), len(f.Start))
		}
	}
}

func TestAdviceIsForThePage(t *testing.T) {
	for _, c := range []struct {
		err  *abi.Error
		want string
	}{
		{abi.Errorf(abi.InvalidInput, "it is short").Next("write at least 3"), "it is short|write at least 3"},
		{abi.Errorf(abi.InvalidInput, "no board").Next("patchbay board list shows their ids"), "no board|"},
		{abi.Errorf(abi.InvalidInput, "it needs a token; run patchbay plugin set p token=-"), "it needs a token|"},
		{abi.Errorf(transfer.BadRequest, "2 devices").Next("Pass --device-id with one."), "2 devices|"},
		{abi.Errorf(transfer.BadRequest, "no plan").Next("Make one with transfer.plan."), "no plan|"},
	} {
		if got := advise(c.err); got.Message+"|"+got.NextAction != c.want {
			t.Errorf("got %+v, want %s", got, c.want)
		}
	}
	for code, next := range transfer.NextActions {
		if got := advise(abi.Errorf(code, "it failed").Next("%s", next)); got.NextAction != advice[code] {
			t.Errorf("%s advises %q", code, got.NextAction)
		}
	}
}

func TestSourcesAsPeopleTypeThem(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	for typed, want := range map[string]string{
		" acme/notes.js ": "https://github.com/acme/notes.js", "github.com/acme/notes/": "https://github.com/acme/notes",
		"https://example.com/a/b": "https://example.com/a/b", "~/my plugin": "/home/me/my plugin", `'/a b'`: "/a b",
		"builtin:safe-shell": "builtin:safe-shell", "Safe-Shell": "builtin:Safe-Shell", "./notes": "", "notes": "", "a/b/c": "",
	} {
		source, err := sourceOf(typed)
		if got := source.Get("path") + source.Get("repositoryURL"); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v", typed, got, err)
		}
	}
}
