package pipeline

import (
	"fmt"
	"slices"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/base/worddiff"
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

// Compare returns what a rewrite changed in the text before it. If the trace kept
// only its start, the starts are compared, and a note says so.
func Compare(before string, run registry.HookRun) (pieces []worddiff.Piece, note string) {
	if run.TextBytes == 0 {
		return worddiff.Diff(before, run.Text), ""
	}
	pieces = worddiff.Diff(text.CutBytes(before, len(run.Text)), run.Text)
	// The two are cut at different words, which would show as a change at the end.
	for i, piece := range slices.Backward(pieces) {
		if piece.Change == worddiff.Kept {
			pieces = pieces[:i+1]
			break
		}
	}
	return pieces, fmt.Sprintf("Cut: it wrote %d bytes, and the trace has the first %d.", run.TextBytes, len(run.Text))
}
