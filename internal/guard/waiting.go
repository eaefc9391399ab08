package guard

import (
	"cmp"
	"slices"

	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// What a waiting session waits for. Of the call, onSession learns only the tool's
// name and the id, since that hook's grant shows a plugin no command or path.

func (s *session) waitingFor() topics.WaitingFor {
	if s.State != waiting {
		return topics.WaitingFor{}
	}
	what := s.askedAbout
	what.Kind = "permission"
	if s.inQueue > 0 {
		what.Kind = "approval"
	}
	return what
}

// noteAskedAbout is for a session that is known, and is about to wait.
func (ss *sessions) noteAskedAbout(identified topics.AssistantSession, tool topics.Tool) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	if s := ss.known[keyOf(identified)]; s != nil {
		s.askedAbout = topics.WaitingFor{Tool: tool.Name, ToolID: tool.ID}
	}
}

// awaitPermission is for one whose assistant shows a prompt of its own.
func (ss *sessions) awaitPermission(identified topics.AssistantSession, tool topics.Tool) {
	ss.change(identified, func(s *session) {
		s.reported, s.askedAbout = waiting, topics.WaitingFor{Tool: tool.Name, ToolID: tool.ID}
	})
}

// askedAbout returns the call of an assistant's own question. If that names none, it is the newest.
func (s *Service) askedAbout(c caller, request *client.ToolRequest) topics.Tool {
	if request == nil {
		return s.running.newest(c.AssistantSession)
	}
	call, _ := s.readCall(c, *request)
	before, _ := s.running.find(c.AssistantSession, call, false)
	call.ID = cmp.Or(before.ID, call.ID)
	return call.Tool
}

func (r *runningCalls) newest(session topics.AssistantSession) topics.Tool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, call := range slices.Backward(r.calls) {
		if call.session == keyOf(session) {
			return call.Tool
		}
	}
	return topics.Tool{}
}
