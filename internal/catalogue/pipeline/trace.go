package pipeline

import (
	"slices"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/registry"
)

// UnshownChange says what one of a job's runs changed, if it has no text to
// show for it. Otherwise it is "", and an empty text is the rewrite.
func UnshownChange(run registry.HookRun, all []registry.HookRun) string {
	erasedTexts := func(other registry.HookRun) bool { return other.Decision == Deny && other.Hook != abi.OnToolCall }
	switch {
	case run.Outcome != registry.Rewrote || run.Text != "":
		return ""
	case run.Hook == abi.OnPrompt:
		return "It added context."
	case run.Hook == abi.OnToolCall:
		return "It changed the call."
	case run.Hook == abi.OnToolResult, slices.ContainsFunc(all, erasedTexts):
		return "What it wrote was not kept."
	}
	return ""
}
