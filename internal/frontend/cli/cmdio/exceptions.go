package cmdio

import (
	"io"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// PrintExceptions prints exceptions or pauses under a title, or nothing if there are none.
func PrintExceptions(w io.Writer, title string, list []client.Exception) {
	PrintSection(w, title, list, func(e client.Exception) string { return e.ID + "\t" + Lasts(e) + "\t" + text.Visible(e.Covers) })
}

// Lasts says when an exception ends.
func Lasts(e client.Exception) string {
	if e.ExpiresAt == "" {
		return "until removed"
	}
	return "until " + LocalTime(e.ExpiresAt)
}

// RuleName is what patchbay allow --rule takes, or only the plugin if there is no rule.
func RuleName(plugin, rule string) string {
	if rule == "" {
		return plugin
	}
	return plugin + "/" + rule
}

// DescribeObjection is one line.
func DescribeObjection(o client.CallObjection) string {
	return text.Visible(WithReason(o.Decision+" by "+RuleName(o.Plugin, o.Rule), o.Reason))
}
