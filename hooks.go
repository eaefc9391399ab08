package patchbay

import (
	"cmp"
	"context"
	"fmt"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/catalogue/extension"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

// Hook is a hook of the embedder's own, which [Host.RunHook] runs. A plugin must
// declare it, and has the same budget for it as for any other.
type Hook struct {
	// Name is such as "onHeadline".
	Name, Description string
	// Kind is what becomes of the plugins' replies:
	//   - "notice", the default, ignores them, and nobody waits for them;
	//   - "rewrite" passes a text through the plugins in order, as onTurnInput does;
	//   - "verdict" lets any plugin deny a text or add context, as onPrompt does.
	Kind string
	// Risk is "low", "medium" or "high", which it is if unstated.
	Risk string
	// InputSchema is the JSON Schema of an object. Empty allows any object.
	InputSchema string
}

const verdictSchema = `{"type": "object", "additionalProperties": false, "properties": {
	"decision": {"type": "string", "enum": ["deny"]}, "reason": {"type": "string"}, "context": {"type": "string"}}}`

func (h Hook) entry() (entry manifests.Hook, err error) {
	entry = manifests.Hook{Name: h.Name, Description: h.Description, Risk: riskOf(h.Risk)}
	switch h.Kind {
	case "", "notice":
	case "rewrite":
		entry.Combine, entry.Body = manifests.Rewrite, extension.Body
	case "verdict":
		entry.Combine, entry.Body = manifests.Verdict, extension.Body
		entry.Reply, _ = readSchema(verdictSchema) // it is constant, and tested
	default:
		return entry, fmt.Errorf("its Kind is %q; choose notice, rewrite or verdict", h.Kind)
	}
	entry.Input, err = readSchema(cmp.Or(h.InputSchema, `{"type": "object"}`))
	return entry, err
}

// HookResult is what the plugins made of one of the embedder's hooks.
type HookResult struct {
	// Text is as the last plugin left it. It is empty after a denial.
	Text string
	// Decision is "none" or "deny". A required plugin that fails denies, even a
	// rewrite, and so does any error of [Host.RunHook].
	Decision string
	// Plugin denied, or else was the last to change something.
	Plugin, Reason string
	// Context is what the plugins have added to a verdict.
	Context string
	// Runs has one for each plugin that declares the hook. A notice has none.
	Runs []HookRun
}

// RunHook runs one of [Config.Hooks]. Input is encoded as JSON; nil is {}. A notice
// has no text, and RunHook does not wait for its delivery: [Host.Settle] does.
func (h *Host) RunHook(ctx context.Context, name string, input any, text string) (HookResult, error) {
	var answer pipeline.Answer
	err := h.whileOpen(ctx, func(ctx context.Context) error {
		if !h.catalogue.Own.HasHook(name) {
			return abi.Errorf(abi.InvalidInput, "there is no hook %.80q of your own", name).Next("declare it in Config.Hooks")
		}
		encoded, err := registry.Encode(input)
		if err != nil {
			return abi.Errorf(abi.InvalidInput, "%s: %v", name, err)
		}
		answer, err = h.station.RunHook(ctx, h.catalogue.Hook(name), encoded, text)
		return err
	})
	if err != nil {
		return HookResult{Decision: pipeline.Deny, Reason: err.Error(), Runs: hookRuns(answer.Runs)}, err
	}
	return HookResult{answer.Text, answer.Decision, answer.Plugin, answer.Reason, answer.Context, hookRuns(answer.Runs)}, nil
}
