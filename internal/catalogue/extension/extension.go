// Package extension adds an embedder's own entries to patchbay's catalogue, and
// finds them again in the document that the embedder hands to its authors.
package extension

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/patchbay-host/patchbay/manifests"
)

// Entries are an embedder's own.
type Entries struct {
	Events     []manifests.Event          `json:"events"`
	Hooks      []manifests.Hook           `json:"hooks"`
	Operations []*manifests.HostOperation `json:"operations"`
}

// Names lists them all.
func (e Entries) Names() (names []string) {
	for _, hook := range e.Hooks {
		names = append(names, hook.Name)
	}
	for _, event := range e.Events {
		names = append(names, event.Name)
	}
	for _, op := range e.Operations {
		names = append(names, op.Name)
	}
	return names
}

// HasHook, HasEvent and HasOperation each look at one kind, since an embedder's
// event may have the name of one of patchbay's operations, and so on.
func (e Entries) HasHook(name string) bool {
	return slices.ContainsFunc(e.Hooks, func(hook manifests.Hook) bool { return hook.Name == name })
}

// HasEvent is HasHook for events.
func (e Entries) HasEvent(name string) bool {
	return slices.ContainsFunc(e.Events, func(event manifests.Event) bool { return event.Name == name })
}

// HasOperation is HasHook for operations.
func (e Entries) HasOperation(name string) bool {
	return slices.ContainsFunc(e.Operations, func(op *manifests.HostOperation) bool { return op.Name == name })
}

// Catalogue is patchbay's, with any entries of an embedder's.
type Catalogue struct {
	*manifests.Catalogue
	// Document is its capabilities.json.
	Document []byte
	Own      Entries
}

// document is a capabilities.json whose parts stay as they were written.
type document struct {
	APIVersion int               `json:"apiVersion"`
	Limits     json.RawMessage   `json:"limits"`
	Types      json.RawMessage   `json:"types"`
	Events     []json.RawMessage `json:"events"`
	Commands   json.RawMessage   `json:"commands"`
	Hooks      []json.RawMessage `json:"hooks"`
	Grants     json.RawMessage   `json:"grants"`
	Operations []json.RawMessage `json:"operations"`
}

// Apply checks own, and adds it to the capabilities.json in base.
func Apply(base []byte, own Entries) (*Catalogue, error) {
	if err := own.check(); err != nil {
		return nil, err
	}
	extended, err := own.addTo(base)
	if err != nil {
		return nil, err
	}
	parsed, err := manifests.ParseCatalogue(extended)
	if err != nil {
		return nil, err
	}
	c := &Catalogue{parsed, extended, own}
	return c, c.check()
}

func (e Entries) addTo(base []byte) ([]byte, error) {
	if len(e.Names()) == 0 {
		return base, nil
	}
	var whole, added document
	if err := json.Unmarshal(base, &whole); err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(e)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(encoded, &added); err != nil {
		return nil, err
	}
	whole.Events = append(whole.Events, added.Events...)
	whole.Hooks = append(whole.Hooks, added.Hooks...)
	whole.Operations = append(whole.Operations, added.Operations...)

	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err = encoder.Encode(whole)
	return out.Bytes(), err
}

// Beyond returns the entries of a capabilities.json that base lacks. Nothing else
// is taken from it, so it cannot loosen a limit, and may be of another release.
func Beyond(base *manifests.Catalogue, file string, content []byte) (Entries, error) {
	var raw json.RawMessage
	if err := base.Decode(file, content, &raw); err != nil {
		return Entries{}, err
	}
	var read struct {
		APIVersion int `json:"apiVersion"`
		Entries
	}
	if err := json.Unmarshal(raw, &read); err != nil || read.Hooks == nil || read.Operations == nil || slices.Contains(read.Operations, nil) {
		return Entries{}, fmt.Errorf("%s is not a catalogue; name the capabilities.json that the host's makers hand out", file)
	}
	if read.APIVersion != base.APIVersion {
		return Entries{}, fmt.Errorf("%s is of apiVersion %d, and this patchbay of %d; use a patchbay that matches it", file, read.APIVersion, base.APIVersion)
	}
	return Entries{
		Events:     slices.DeleteFunc(read.Events, func(e manifests.Event) bool { return base.Event(e.Name) != nil }),
		Hooks:      slices.DeleteFunc(read.Hooks, func(h manifests.Hook) bool { return base.Hook(h.Name) != nil }),
		Operations: slices.DeleteFunc(read.Operations, func(op *manifests.HostOperation) bool { return base.Operation(op.Name) != nil }),
	}, nil
}
