// Package bindings derives source code from a catalogue: a plugin's side of it
// in Go, Rust, C and TypeScript, and the host's own Go types.
//
// This file decides what a plugin sees. Each language's file only spells that.
package bindings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/catalogue/extension"
	"github.com/patchbay-host/patchbay/internal/catalogue/shape"
	"github.com/patchbay-host/patchbay/manifests"
)

// surface is what a catalogue offers to plugins.
type surface struct {
	// hooks are those that a manifest declares, and wakeUps the others.
	hooks, wakeUps   []hook
	operations       []operation
	events, commands []constant
}

// hook is a hook, with its schemas read.
type hook struct {
	manifests.Hook
	input *shape.Shape
	reply *shape.Shape // nil unless it has one
	isOwn bool         // an embedder's
}

// operation is one that a plugin may call.
type operation struct {
	*manifests.HostOperation
	// method is what to make an identifier of.
	method        string
	input, output *shape.Shape
	isOwn         bool
}

// constant names an event or a command.
type constant struct {
	name, value, description string
	isOwn                    bool
}

// surfaceOf refuses an entry that no binding could serve.
func surfaceOf(c *extension.Catalogue) (*surface, error) {
	s := &surface{}
	for _, entry := range c.Hooks {
		h := hook{Hook: entry, input: shapeOf(entry.Input), isOwn: c.Own.HasHook(entry.Name)}
		h.input.Values = nil // no map, since the host adds members of its own
		if entry.Reply != nil {
			h.reply = shapeOf(entry.Reply)
		}
		switch {
		case h.reply != nil && h.Combine == "":
			return nil, fmt.Errorf(`%s has a "reply", which would be ignored; say how replies "combine"`, h.Name)
		case h.Implicit:
			s.wakeUps = append(s.wakeUps, h)
		default:
			s.hooks = append(s.hooks, h)
		}
	}
	for _, entry := range c.Operations {
		if !entry.OpenTo(manifests.Plugin) {
			continue
		}
		if entry.Kind == manifests.Stream {
			return nil, fmt.Errorf("%s is a stream, which no plugin can read; take plugin out of its callers", entry.Name)
		}
		s.operations = append(s.operations, operation{entry, methodOf(entry), shapeOf(entry.Input), shapeOf(entry.Output), c.Own.HasOperation(entry.Name)})
	}
	for _, event := range c.Events {
		s.events = append(s.events, constant{event.Name, event.Name, event.Description, c.Own.HasEvent(event.Name)})
	}
	for _, command := range c.Commands {
		value, isPattern := strings.CutSuffix(command.Name, "*")
		name := value
		if isPattern {
			name += "prefix"
		}
		s.commands = append(s.commands, constant{name, value, command.Description, false})
	}
	return s, s.checkNames()
}

// methodOf keeps an embedder's "start" or "3d.print" clear of keywords, and of
// the names that the SDKs have for themselves.
func methodOf(op *manifests.HostOperation) string {
	isPlain := strings.Contains(op.Name, ".") && len(words(op.Name)) > 1 && startsWithLetter(op.Name)
	if op.Handle != "" || op.Always || isPlain {
		return cmp.Or(op.Handle, op.Name)
	}
	return "invoke." + op.Name
}

// checkNames refuses two entries that would be one identifier.
func (s *surface) checkNames() error {
	var functions, events []string
	for _, h := range slices.Concat(s.hooks, s.wakeUps) {
		functions = append(functions, h.Name)
	}
	for _, op := range s.operations {
		functions = append(functions, op.method)
	}
	for _, event := range s.events {
		events = append(events, event.name)
	}
	return cmp.Or(checkDistinct(functions), checkDistinct(events))
}

// Check reports why some language could have no bindings for c.
func Check(c *extension.Catalogue) error {
	_, inGo := Go(c)
	_, inRust := Rust(c)
	return cmp.Or(inGo, inRust) // the others name no types
}

// wrappedByHand are the operations behind the Go and Rust SDKs' own forms, such
// as their timers and their pending calls.
var wrappedByHand = []string{"log", "settings.get", "timers.set", "timers.clear", "call.start", "call.complete", "stream.emit", "stream.end"}

// methods returns the operations that get a generated method in Go and Rust.
func (s *surface) methods() []operation {
	return slices.DeleteFunc(slices.Clone(s.operations), func(op operation) bool { return slices.Contains(wrappedByHand, op.Name) })
}

// isTurn reports whether the SDKs give the hook their own type, Turn.
func (h hook) isTurn() bool { return h.Name == abi.OnTurnInput || h.Name == abi.OnTurnOutput }

func shapeOf(s *manifests.Schema) *shape.Shape { return shape.Of(s.Source()) }

// isEmpty reports whether s is an object with nothing in it to name.
func isEmpty(s *shape.Shape) bool { return s.String() == "{}" }

// choices returns the texts of an enum.
func choices(s *shape.Shape) (texts []string) {
	for _, choice := range s.Enum {
		if text, isText := choice.(string); isText {
			texts = append(texts, text)
		}
	}
	return texts
}

// source is a file being written.
type source struct{ strings.Builder }

func (s *source) printf(format string, args ...any) { fmt.Fprintf(s, format, args...) }

func (s *source) line(format string, args ...any) { s.printf(format+"\n", args...) }
