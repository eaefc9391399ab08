package guard

import (
	"context"
	"slices"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/guard/exceptions"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// The owner's exceptions for a call that was stopped.

type allowInput struct {
	Call   string
	Always bool
	Covers []string
}

// allowance is the output of exceptions.preview and exceptions.allow.
type allowance struct {
	Call       entry                `json:"call"`
	Exceptions []client.Exception   `json:"exceptions"`
	Standing   []pipeline.Objection `json:"standing"`
	Request    string               `json:"request,omitempty"`

	planned []exceptions.Exception
	// overruled is the objection that a new exception for one time removes.
	overruled []pipeline.Objection
}

func (s *Service) previewAllowance(ctx context.Context, _ *registry.Call, in allowInput) (allowance, error) {
	stop, err := s.findStop(ctx, in.Call)
	if err != nil {
		return allowance{}, err
	}
	a := allowance{Call: stop.shown(), Standing: []pipeline.Objection{}}
	if waiting := s.requestsAbout(stop.Call); len(waiting) > 0 {
		a.Request = waiting[0].ID
	}
	switch {
	case in.Always:
		err = s.planAlways(&a, stop)
	case a.Request != "":
		err = abi.Errorf(abi.InvalidInput, "call %s still waits for your answer", stop.Call).Next("let it run with patchbay approve %s", a.Request)
	default:
		err = s.planOnce(&a, stop)
	}
	a.Exceptions = shownExceptions(a.planned)
	return a, err
}

func (s *Service) requestsAbout(call string) []approval.Request {
	return slices.DeleteFunc(s.config.Approvals.List(), func(request approval.Request) bool { return request.Call != call })
}

// planOnce removes only the first objection that stands, which is the one that the owner was told of.
func (s *Service) planOnce(a *allowance, stop entry) error {
	call, made := exceptions.Call{Digest: stop.Retry.Digest}, s.exceptions.List()
	standing := slices.DeleteFunc(slices.Clone(stop.Objections), func(o pipeline.Objection) bool {
		return slices.ContainsFunc(made, func(e exceptions.Exception) bool { return e.Kind == exceptions.Once && e.Removes(call, o) })
	})
	removed := stop.Objections[0] // if none stands, its time begins again
	if len(standing) > 0 {
		removed, a.overruled, a.Standing = standing[0], standing[:1], standing[1:]
	}
	e, err := s.exceptionTo(stop, removed, exceptions.Once)
	a.planned = []exceptions.Exception{e}
	return err
}

// planAlways goes by rule where that would let this call through, and otherwise by the call itself.
func (s *Service) planAlways(a *allowance, stop entry) error {
	for _, o := range stop.Objections {
		if o.Failed {
			return abi.Errorf(abi.InvalidInput, "%s failed and gave no verdict, so there is nothing to allow always", o.Plugin).
				Next("allow the call once, or go without the plugin for a while: patchbay pause %s --for 10m", o.Plugin)
		}
		e, err := s.exceptionTo(stop, o, exceptions.SameCall)
		if err != nil {
			return err
		}
		if o.Rule != "" && !stop.Retry.Leaves {
			e = exceptions.Exception{Kind: exceptions.Rule, Plugin: e.Plugin, Rule: o.Rule, Path: stop.Retry.Workspace}
		}
		a.planned = append(a.planned, e)
	}
	return nil
}

func (s *Service) exceptionTo(stop entry, o pipeline.Objection, kind exceptions.Kind) (exceptions.Exception, error) {
	plugin, err := s.exceptions.Plugin(o.Plugin)
	if err == nil && plugin.Since > stop.At {
		err = abi.Errorf(abi.InvalidInput, "the plugin that stopped call %s has been replaced by another named %s", stop.Call, plugin.ID).Next("try the call again")
	}
	summary := stop.Tool + " " + stop.Summary
	if stop.Subject == aboutPrompt {
		summary = "the prompt of call " + stop.Call
	}
	return exceptions.Exception{
		Kind: kind, Plugin: plugin, Rule: o.Rule, Path: s.config.Machine.RealPath(rooted(stop.Cwd)),
		Digest: stop.Retry.Digest, Summary: summary, Decision: o.Decision, Failed: o.Failed,
	}, err
}

func (s *Service) allow(ctx context.Context, call *registry.Call, in allowInput) (allowance, error) {
	a, err := s.previewAllowance(ctx, call, in)
	if err != nil {
		return a, err
	}
	if in.Covers != nil && !slices.EqualFunc(in.Covers, a.Exceptions, func(shown string, e client.Exception) bool { return shown == e.Covers }) {
		return a, abi.Errorf(abi.InvalidInput, "what this would cover has changed since it was shown").Next("look at it again")
	}
	var length time.Duration
	if !in.Always {
		length = s.registry.Limits.Once
	}
	added, err := s.exceptions.Add(ctx, length, a.planned...)
	if err != nil {
		return a, err
	}
	a.Exceptions = shownExceptions(added)
	s.activity.countOverruled(a.overruled)
	if !in.Always {
		return a, nil
	}
	a.Request = "" // if it has ended meanwhile, the exceptions are for its retry
	for _, request := range s.requestsAbout(a.Call.Call) {
		if s.config.Approvals.Decide(request.ID, approval.Decision{Approved: true}) == nil {
			a.Request = request.ID
		}
	}
	return a, nil
}
