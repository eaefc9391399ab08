package manifests

import (
	"cmp"
	"context"
	"encoding/json"
	"io/fs"
	"slices"
	"time"
)

// FileName is the manifest's name in a plugin's folder.
const FileName = "plugin.json"

// HostID is the plugin id under which the host's own operations appear.
const HostID = "patchbay"

// Manifest is a valid plugin.json, with defaults filled in.
type Manifest struct {
	APIVersion  int    `json:"apiVersion"`
	ID          string `json:"id"`
	Version     string `json:"version"`
	Entry       string `json:"entry"`
	Name        string `json:"name,omitempty"`
	Description string `json:"description,omitempty"`
	Kind        string `json:"kind,omitempty"`
	// Author, License and Homepage are the plugin's own claims, which nothing verifies.
	Author   string `json:"author,omitempty"`
	License  string `json:"license,omitempty"`
	Homepage string `json:"homepage,omitempty"`
	// Required proposes that the plugin fail closed. The owner decides.
	Required bool `json:"required,omitempty"`
	// Hooks, Events and Commands are nil if the file leaves them out.
	Hooks      []string    `json:"hooks,omitzero"`
	Events     []string    `json:"events,omitzero"`
	Commands   []string    `json:"commands,omitzero"`
	Uses       []string    `json:"uses,omitempty"`
	Hosts      []string    `json:"hosts,omitempty"`
	Files      []string    `json:"files,omitempty"`
	Schedules  []Schedule  `json:"schedules,omitempty"`
	Operations []Operation `json:"operations,omitempty"`
	Settings   []Setting   `json:"settings,omitempty"`
	Limits     Limits      `json:"limits,omitzero"`
	// Calls is nil for a plugin that wants all.
	Calls *Calls `json:"calls,omitempty"`
}

// Operation is something that a plugin offers to callers.
type Operation struct {
	ID          string `json:"id"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	Kind        Kind   `json:"kind"`
	// Effect, if stated, tells agents what a call does: one of the catalogue's effects.
	Effect string `json:"effect,omitempty"`
	// TimeoutMs is never nil after parsing; 0 means no limit.
	TimeoutMs    *int64   `json:"timeoutMs,omitempty"`
	InputSchema  *Schema  `json:"inputSchema,omitempty"`
	OutputSchema *Schema  `json:"outputSchema,omitempty"`
	Binding      *Binding `json:"binding,omitempty"`
}

// Timeout is how long a caller waits; 0 means without limit.
func (op *Operation) Timeout() time.Duration { return time.Duration(*op.TimeoutMs) * time.Millisecond }

// Binding hands an operation to the host, which runs it under the plugin's grants.
type Binding struct {
	Name    string `json:"name"`
	Version int    `json:"version"`
}

// Limits is what a plugin asks for beyond the defaults.
type Limits struct {
	MemoryMiB int `json:"memoryMiB,omitempty"`
}

// Read parses the manifest at the root of folder.
func (c *Catalogue) Read(folder fs.FS) (*Manifest, error) {
	return c.ReadContext(context.Background(), folder)
}

// ReadContext is Read that fails when ctx ends, if a child process is compiling
// the manifest's schemas.
func (c *Catalogue) ReadContext(ctx context.Context, folder fs.FS) (*Manifest, error) {
	document, err := ReadFile(folder, FileName, c.Bounds().ManifestBytes)
	if err != nil {
		return nil, err
	}
	return c.parse(ctx, document)
}

// Parse validates a plugin.json against the catalogue. Its error is [Problems].
func (c *Catalogue) Parse(document []byte) (*Manifest, error) {
	return c.parse(context.Background(), document)
}

func (c *Catalogue) parse(ctx context.Context, document []byte) (*Manifest, error) {
	m := &Manifest{}
	if err := c.Decode(FileName, document, m); err != nil {
		return nil, err
	}
	if err := c.validate(ctx, m); err != nil {
		return nil, err
	}
	return m, nil
}

func (c *Catalogue) fillDefaults(m *Manifest) {
	m.Name = cmp.Or(m.Name, m.ID)
	m.Kind = cmp.Or(m.Kind, "control")
	m.Limits.MemoryMiB = cmp.Or(m.Limits.MemoryMiB, c.Bounds().MemoryMiB)
	for i := range m.Settings {
		s := &m.Settings[i]
		s.Label, s.Type = cmp.Or(s.Label, s.Key), cmp.Or(s.Type, "text")
	}
	for i := range m.Schedules {
		m.Schedules[i].Missed = cmp.Or(m.Schedules[i].Missed, "skip")
	}
}

func (c *Catalogue) fillOperationDefaults(op *Operation) {
	op.Title = cmp.Or(op.Title, op.ID)
	input, output := json.RawMessage(anyObject), json.RawMessage(anyValue)
	timeout := c.Bounds().OperationTimeout
	if op.Binding != nil {
		if bound := c.Operation(op.Binding.Name); bound != nil {
			input, output, timeout = bound.Input.JSON(), bound.Output.JSON(), c.Timeout(bound)
			op.Description = cmp.Or(op.Description, bound.Description)
		}
	}
	op.TimeoutMs = cmp.Or(op.TimeoutMs, new(timeout.Milliseconds()))
	op.InputSchema = cmp.Or(op.InputSchema, &Schema{source: input})
	op.OutputSchema = cmp.Or(op.OutputSchema, &Schema{source: output})
	op.InputSchema.owner, op.OutputSchema.owner = c, c
}

// Declares reports whether the manifest lists hook.
func (m *Manifest) Declares(hook string) bool { return slices.Contains(m.Hooks, hook) }
