package rules

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
)

// Reply answers onToolCall as a plugin would: with the first objection, and the
// others in also. It is nil if there is none, and fails only if ctx ends.
func (s *Set) Reply(ctx context.Context, in topics.OnToolCall, home func() string) (json.RawMessage, error) {
	call := Call{Tool: in.Tool, Workspace: in.Session.Workspace}
	if s.namesHome && len(in.Tool.Effects) > 0 { // finding it takes a look at the disk
		call.Home = home()
	}
	objections, err := s.Objections(ctx, call)
	if err != nil || len(objections) == 0 {
		return nil, err
	}
	return json.Marshal(struct {
		Objection
		Also []Objection `json:"also"` // an empty one says that there is no other
	}{objections[0], atMost(s.mostOthers, objections[1:])})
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
