package scriptapi

import (
	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/manifests"
)

// Hook is how a script's function for a hook is called. sdk/js/hooks.ts
// explains the fields.
type Hook struct {
	Name    string            `json:"name"`
	Text    string            `json:"text,omitempty"`
	Combine manifests.Combine `json:"combine,omitempty"`
	Send    bool              `json:"send,omitempty"`
	Lenient bool              `json:"lenient,omitempty"`
	Advises bool              `json:"advises,omitempty"`
}

// HookOf returns the form of a hook that scripts declare.
func HookOf(entry manifests.Hook) Hook {
	return Hook{
		Name: entry.Name, Text: entry.Body, Combine: entry.Combine,
		Send:    entry.Name == abi.OnConnect || entry.Name == abi.OnEvent,        // as in the made format
		Lenient: entry.Name == abi.OnTurnInput || entry.Name == abi.OnTurnOutput, // as they were released
		Advises: entry.Combine == manifests.Rewrite && entry.Reply != nil,
	}
}

// Hooks lists the hooks that a script answers itself. The runtime answers the others.
func Hooks(c *manifests.Catalogue) []Hook {
	var hooks []Hook
	for _, entry := range c.Hooks {
		if !entry.Implicit {
			hooks = append(hooks, HookOf(entry))
		}
	}
	return hooks
}
