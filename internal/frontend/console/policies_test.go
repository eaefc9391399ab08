package console

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/patchbay-host/patchbay/internal/policy/policyfile"
)

func TestAPolicyIsTrustedOnThePluginsPage(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	shop := filepath.Join(top, "<i>shop")
	check(t, os.Mkdir(shop, 0o700))
	check(t, policyfile.Create(shop, []byte("[commands]\ntest = { run = ['npm', '<b>test</b>'] }")))
	h := newHost(t)
	h.ask("guard.explain", object{"line": "ls", "cwd": shop})

	b := h.browse("/plugins")
	b.see("#policies", "<i>shop")
	b.actsOnce("#policies li .primary", "/policies/trust")
	b.see("#approvals", "npm <b>test</b>")
	b.press("#approvals .primary", enter)
	b.see("#answers", "is trusted")
	b.visit("/plugins")
	b.see("#policies", "commands: test")
	b.actsOnce("#policies li button", "/do/policy.distrust")
	b.see("#policies", "untrusted")
}
