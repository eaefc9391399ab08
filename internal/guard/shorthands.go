package guard

import (
	"context"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// The operations that each stand for one kind of guard.event. Their inputs have its members.

func (s *Service) provideShorthands(r *registry.Registry) {
	r.ProvideCancellable("guard.prompt", s.shorthand(func(e *event) { e.Hook = abi.OnPrompt }))
	r.ProvideCancellable("guard.toolResult", s.shorthand(func(e *event) { e.Hook, e.State = abi.OnToolResult, working }))
	r.ProvideCancellable("guard.question", s.shorthand(func(e *event) { e.Question = true }))
	r.ProvideCancellable("guard.toolCall", registry.TypedStream(s.toolCall))
	r.ProvideCancellable("guard.session", registry.Typed(s.sessionNews))
}

func (s *Service) shorthand(complete func(*event)) registry.Handler {
	return registry.Typed(func(ctx context.Context, _ *registry.Call, e event) (client.Verdict, error) {
		complete(&e)
		return s.answer(ctx, e, nil)
	})
}

func (s *Service) toolCall(ctx context.Context, call *registry.Call, e event, emit func(step) error) error {
	e.Hook = abi.OnToolCall
	return s.event(ctx, call, e, func(next step) error {
		if next.Notice != "" { // its callers expect one value before the verdict
			return nil
		}
		return emit(next)
	})
}

func (s *Service) sessionNews(ctx context.Context, _ *registry.Call, in topics.OnSession) (registry.None, error) {
	_, err := s.answer(ctx, event{Session: in.Session, State: in.Type}, nil)
	return registry.None{}, err
}
