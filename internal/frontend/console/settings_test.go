package console

import (
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay/internal/dev/guests"
)

func TestTypedSettingsInTheBrowser(t *testing.T) {
	h := newHost(t)
	h.load(guests.Folder("p", guests.Inert(false), keys{"hosts": []string{"api.example.com"}, "settings": []keys{
		{"key": "count", "type": "number"},
		{"key": "loud", "type": "boolean"},
		{"key": "level", "type": "choice", "choices": []string{"low", "high"}, "default": "low"},
		{"key": "token", "type": "secret", "hosts": []string{"api.example.com"}},
	}}))
	const token, field = "Zq7Wm2Xv9Kp4", "[type=password][name='secret.token']"
	expect := func(want string) {
		t.Helper()
		p := h.Host.Plugins()[0]
		got := strings.Join([]string{p.Settings["count"], p.Settings["loud"], p.Settings["level"], p.Principal.Secrets.Load().Values()["token"]}, ",")
		if got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
	b := h.browse("/plugins/p")
	b.see("#secret-token", "It is not set")
	b.press("[type=number][name='settings.count']", "2.50")
	b.press("select[name='settings.loud']", "On")
	b.press("select[name='settings.level']", "h")
	b.press(field, token+enter)
	b.see("#secret-token", "It is set")
	b.until(element(field) + `.value === ""`)
	expect("2.5,true,high," + token)

	b.visit("/plugins/p")
	if page := b.evaluate("document.documentElement.outerHTML"); strings.Contains(page, token) {
		t.Error("the page has the secret")
	}
	b.press("#settings .primary", enter)
	b.see("#toast", "Saved")
	expect("2.5,true,high," + token)

	b.press("[name=clear]", " ")
	b.press("#settings .primary", enter)
	b.see("#secret-token", "It is not set")
	expect("2.5,true,high,")
}
