// Package scriptapi derives from the catalogue what a script sees of it: the
// methods of its bridge, and the form of each hook.
package scriptapi

import (
	"strings"

	"github.com/patchbay-host/patchbay/internal/catalogue/shape"
	"github.com/patchbay-host/patchbay/manifests"
)

// Handle is a method of a script's bridge. sdk/js/bridge.ts explains the fields.
type Handle struct {
	Name       string   `json:"name"`
	Operation  string   `json:"operation"`
	Parameters []string `json:"parameters,omitempty"`
	Unwrap     string   `json:"unwrap,omitempty"`
	Optional   bool     `json:"optional,omitempty"`
}

// positional lists the handles that the made format gives plain parameters.
// Any other takes its operation's input as one object.
var positional = map[string][]string{
	"agent": {"id"}, "job": {"id"}, "confirmJob": {"id"}, "cancelJob": {"id"}, "sessions": {"agentId"},
	"pending": {"deviceId"}, "deviceActions": {"deviceId"}, "send": {"deviceId", "command"},
}

// Handles lists the bridge's methods. One that lists returns its array, and
// one that gets returns undefined for what is missing.
func Handles(c *manifests.Catalogue) []Handle {
	var handles []Handle
	for _, op := range c.Operations {
		if op.Handle == "" || !op.OpenTo(manifests.Plugin) {
			continue
		}
		h := Handle{Name: op.Handle, Operation: op.Name, Parameters: positional[op.Handle], Optional: strings.HasSuffix(op.Name, ".get")}
		if output := shape.Of(op.Output.Source()).Properties; len(output) > 0 && output[0].Items != nil {
			h.Unwrap = output[0].Name
		}
		handles = append(handles, h)
	}
	return handles
}
