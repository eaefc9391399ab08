package console

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/sdk/client"
)

func TestUndoingFromASessionsTimeline(t *testing.T) {
	h := newHost(t, func(c *station.Config) {
		c.Checkpoints, c.Catalogue = new(station.Checkpoints), guests.Catalogue(t, guests.Unhurried(t, nil))
	})
	const markup = "<img id=injected src=x>"
	project := filepath.Join(t.TempDir(), "shop & co")
	check(t, os.CopyFS(project, guests.Files(map[string]string{"cart.js": "// The cart.\nlet total = 1;\n", "notes.md": markup + "\n", "prices.csv": "1\n"})))
	write := func(name, content string) {
		check(t, os.WriteFile(filepath.Join(project, name), []byte(content), 0o644))
	}
	read := func(name string) string {
		content, _ := os.ReadFile(filepath.Join(project, name))
		return string(content)
	}
	session := client.AssistantSession{ID: "s1", Assistant: "claude", Cwd: project}
	h.callTools(session, "ls")
	b := h.browse("/activity")
	b.press("a.changes", enter)
	b.see("#timeline", "No call has changed anything")

	h.callTools(session, "./tidy.sh")
	write("cart.js", "// The cart.\nlet total = 0;\n")
	write("prices.csv", "2\n")
	check(t, os.Remove(filepath.Join(project, "notes.md")))
	_, err := h.CheckToolResult(t.Context(), session, bash("./tidy.sh"), "")
	check(t, err)
	write("prices.csv", "mine\n")
	b.see("#timeline h2", "./tidy.sh")
	b.see("#timeline del", "-let total = 1;")
	b.see("#timeline ins", "+let total = 0;")
	b.see("#timeline", "-"+markup)
	b.is("!"+element("#injected"), "true")
	b.audit("changes", b.evaluate("location.pathname + location.search"))

	b.press("a.undo", enter)
	b.see("#steps", "notes.md: restore")
	b.see("#left", "prices.csv: somebody else has changed it since")
	b.audit("undo", b.evaluate("location.pathname + location.search"))
	b.press("#undo .primary", enter)
	b.see("#timeline > :first-child", "by you")
	if got := read("cart.js") + read("notes.md") + read("prices.csv"); got != "// The cart.\nlet total = 1;\n"+markup+"\nmine\n" {
		t.Errorf("after the undo, the files have %q", got)
	}

	b.press("#timeline > :last-child a.undo", enter)
	b.press("#force", enter)
	b.see("#steps", "prices.csv: restore")
	b.actsOnce("#undo .primary", "/undo")
	b.until(`document.querySelectorAll("#timeline > li").length === 3`)
	if got := read("prices.csv"); got != "1\n" {
		t.Errorf("after a forced undo, the file has %q", got)
	}
}
