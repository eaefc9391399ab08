package patchbay

import (
	"bytes"
	"cmp"
	_ "embed" // for the catalogue
	"encoding/json"
	"fmt"

	"github.com/patchbay-host/patchbay/internal/catalogue/bindings"
	"github.com/patchbay-host/patchbay/internal/catalogue/extension"
	"github.com/patchbay-host/patchbay/manifests"
)

//go:generate go run ./internal/dev/gen

//go:embed capabilities.json
var capabilities []byte

// Capabilities returns capabilities.json: every event, command, hook,
// operation and limit that a host offers and enforces.
func Capabilities() []byte { return bytes.Clone(capabilities) }

// Catalogue returns [Capabilities] with the config's own events, hooks and
// operations. Authors give that file to patchbay's commands, as --catalogue.
// It refuses names that would be alike in a plugin's code, such as "a.bc" and "ab.c".
func (c Config) Catalogue() ([]byte, error) {
	catalogue, err := c.extend()
	if err == nil {
		err = bindings.Check(catalogue)
	}
	if err != nil {
		return nil, err
	}
	return bytes.Clone(catalogue.Document), nil
}

func (c Config) extend() (*extension.Catalogue, error) {
	var own extension.Entries
	for _, event := range c.Events {
		own.Events = append(own.Events, manifests.Event{Name: event.Name, Description: event.Description, Cadence: "edge"})
	}
	for _, hook := range c.Hooks {
		entry, err := hook.entry()
		if err != nil {
			return nil, fmt.Errorf("hook %q: %w", hook.Name, err)
		}
		own.Hooks = append(own.Hooks, entry)
	}
	for _, op := range c.Operations {
		entry, err := op.entry()
		if err != nil {
			return nil, fmt.Errorf("operation %q: %w", op.Name, err)
		}
		own.Operations = append(own.Operations, entry)
	}
	return extension.Apply(capabilities, own)
}

func riskOf(stated string) manifests.Risk { return cmp.Or(manifests.Risk(stated), manifests.High) }

func readSchema(source string) (*manifests.Schema, error) {
	schema := &manifests.Schema{}
	if err := json.Unmarshal([]byte(source), schema); err != nil {
		return nil, fmt.Errorf("invalid JSON Schema: %w", err)
	}
	return schema, nil
}
