package cmdio

import (
	"io"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// PrintRules lists what each of a plugin's rules would say.
func PrintRules(w io.Writer, rules []client.Objection) {
	PrintSection(w, "Rules", rules, func(r client.Objection) string { return r.Rule + "\t" + r.Decision + "\t" + text.Visible(r.Reason) })
}
