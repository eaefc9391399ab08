package guard

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

// sessionHook is a hook that an event may run, with what its schemas say of it.
type sessionHook struct {
	*manifests.Hook
	hasTool bool
	// decidesCalls means that its reply can change a call, which has therefore not run.
	decidesCalls bool
	// more names what its input has besides a session, a tool and a run.
	more []string
}

// sessionHooks finds those that are about a session, and whose replies count.
func sessionHooks(catalogue *manifests.Catalogue) map[string]*sessionHook {
	found := map[string]*sessionHook{}
	for i := range catalogue.Hooks {
		hook := &catalogue.Hooks[i]
		input := typesOfMembers(hook.Input)
		if input["session"] != "#/types/AssistantSession" || !hook.IsAwaited() {
			continue
		}
		hasTool := input["tool"] == "#/types/Tool"
		_, changesInput := typesOfMembers(hook.Reply)["input"]
		delete(input, "session")
		delete(input, "tool")
		delete(input, "ran")
		found[hook.Name] = &sessionHook{Hook: hook, hasTool: hasTool, decidesCalls: hasTool && changesInput, more: slices.Sorted(maps.Keys(input))}
	}
	return found
}

// typesOfMembers has "" for a member whose type has no name.
func typesOfMembers(schema *manifests.Schema) map[string]string {
	var object struct {
		Properties map[string]struct {
			Ref string `json:"$ref"`
		}
	}
	if schema != nil {
		_ = json.Unmarshal(schema.Source(), &object) // anything else has no members
	}
	types := map[string]string{}
	for name, member := range object.Properties {
		types[name] = member.Ref
	}
	return types
}

// hookOf checks an event, and returns the hook that it runs, or nil.
func (s *Service) hookOf(e event) (*sessionHook, error) {
	hook := s.hooks[e.Hook]
	switch {
	case hook == nil && e.Hook != "":
		return nil, abi.Errorf(abi.InvalidInput, "%.100q is no hook of a session", e.Hook).Next("%s", text.Suggest(e.Hook, slices.Sorted(maps.Keys(s.hooks))))
	case hook != nil && e.Question:
		return nil, abi.Errorf(abi.InvalidInput, "a question runs no hook").Next(`leave out "hook" or "question"`)
	case e.Tool == nil && (e.Question || hook != nil && hook.hasTool):
		return nil, abi.Errorf(abi.InvalidInput, "the event names no tool").Next(`add "tool"`)
	}
	return hook, nil
}

// inputOf lets no caller's member stand in for what the host works out.
func (h *sessionHook) inputOf(session topics.AssistantSession, tool *knownCall, given map[string]json.RawMessage) (topics.Input, error) {
	members := map[string]any{}
	for name, value := range given {
		if !slices.Contains(h.more, name) {
			return nil, abi.Errorf(abi.InvalidInput, "%s takes no member %.100q from its caller", h.Name, name).Next("leave it out")
		}
		members[name] = value
	}
	members["session"] = session
	if h.hasTool {
		members["tool"] = tool.Tool
	}
	input := encodedInput{h.Name, registry.MustEncode(members)}
	if len(h.more) == 0 {
		return input, nil
	}
	if err := h.Input.ValidateExact(input.object); err != nil {
		return nil, abi.Errorf(abi.InvalidInput, "%s: %v", h.Name, err)
	}
	return input, nil
}

type encodedInput struct {
	hook   string
	object []byte
}

func (in encodedInput) Topic() string { return in.hook }

func (in encodedInput) AppendJSON(to []byte) []byte { return append(to, in.object...) }
