package rules

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
)

// Reply answers onToolCall as a plugin would: with the first objection, and the
// others in also. It is nil if there is none, and fails only if ctx ends.
func (s *Set) Reply(ctx context.Context, in topics.OnToolCall, home func() string) (json.RawMessage, error) {
	return Layers{{s, in.Session.Workspace}}.Reply(ctx, in, home)
}

// Layer is a set, with the workspace from which its paths start.
type Layer struct {
	Set       *Set
	Workspace string
}

// Layers are sets that answer under one name.
type Layers []Layer

// Reply is as [Set.Reply]. An objection that several sets raise stands once.
func (layers Layers) Reply(ctx context.Context, in topics.OnToolCall, home func() string) (json.RawMessage, error) {
	var objections []Objection
	for _, layer := range layers {
		call := Call{Tool: in.Tool, Workspace: layer.Workspace}
		if layer.Set.namesHome && len(in.Tool.Effects) > 0 { // finding it takes a look at the disk
			call.Home = home()
		}
		raised, err := layer.Set.Objections(ctx, call)
		if err != nil {
			return nil, err
		}
		isRepeated := func(o Objection) bool { return slices.Contains(objections, o) }
		objections = append(objections, slices.DeleteFunc(raised, isRepeated)...)
	}
	if len(objections) == 0 {
		return nil, nil
	}
	slices.SortStableFunc(objections, denialsFirst)
	return json.Marshal(struct {
		Objection
		Also []Objection `json:"also"` // an empty one says that there is no other
	}{objections[0], atMost(layers[0].Set.mostOthers, objections[1:])})
}

// atMost has one objection stand for all that do not fit, so that an exception
// to those which are listed cannot hide them.
func atMost(most int, objections []Objection) []Objection {
	if len(objections) <= most {
		return objections
	}
	listed, rest := objections[:most-1], objections[most-1:]
	reason := fmt.Sprintf("%d more rules object, from %s on.", len(rest), rest[0].Rule)
	return append(listed, Objection{Decision: rest[0].Decision, Reason: reason, Rule: "more-rules"})
}
