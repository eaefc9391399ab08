package transfer

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"
)

// planRequest is the input of transfer.plan. Its JSON, without the id, is what
// a repeat must match.
type planRequest struct {
	pin
	ID          string `json:"id,omitempty"`
	StorageID   uint32 `json:"storageId"`
	Source      string `json:"source"`
	Destination string `json:"destination"`
	Kind        string `json:"kind,omitempty"`
	Direction   string `json:"direction"`
	Verify      string `json:"verify"`
}

func (in planRequest) claim(r rights) (planRequest, claim) {
	id := cmp.Or(in.ID, uuid.NewString())
	in.ID, in.Direction, in.Verify = "", cmp.Or(in.Direction, upload), cmp.Or(in.Verify, "listing")
	return in, newClaim(r, id, in)
}

// planning is a plan in the making, and then its outcome. It carries on when
// its caller leaves, so that a slow one can be picked up with operation.get.
type planning struct {
	claim
	done chan struct{}
	plan *plan
	err  error
}

func (p *planning) finished() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// heldPlan returns nil for a plan that is not in memory. The caller holds intake.
func (s *Service) heldPlan(id string) *planning {
	if at := slices.IndexFunc(s.plans, func(p *planning) bool { return strings.EqualFold(p.id, id) }); at >= 0 {
		return s.plans[at]
	}
	return nil
}

// earlier returns the journal's record of the same request, or nil for a new
// one, and refuses a UUID that another has. The caller holds intake.
func (s *Service) earlier(ctx context.Context, c claim) (*record, error) {
	if s.ctx.Err() != nil {
		return nil, errShutdown
	}
	if held := s.heldPlan(c.id); held != nil {
		if err := c.repeats(held.claim); err != nil {
			return nil, err
		}
	}
	found, err := s.journal.find(ctx, "id", c.id)
	if found == nil {
		return nil, err
	}
	return found, c.repeats(found.claim)
}

func (s *Service) plan(ctx context.Context, r rights, in planRequest) (Report, error) {
	in, c := in.claim(r)
	p, saved, err := s.startPlanning(ctx, r, in, c)
	if err != nil || p == nil {
		return saved, err
	}
	select {
	case <-p.done:
	case <-ctx.Done():
		return Report{}, ctx.Err()
	}
	if p.err != nil {
		return Report{}, p.err
	}
	return p.plan.report(), nil
}

// startPlanning returns either a planning to wait for, or a saved report.
func (s *Service) startPlanning(ctx context.Context, r rights, in planRequest, c claim) (*planning, Report, error) {
	s.intake.Lock()
	defer s.intake.Unlock()
	found, err := s.earlier(ctx, c)
	held := s.heldPlan(c.id)
	switch {
	case err != nil:
		return nil, Report{}, err
	case held != nil && (!held.finished() || held.err == nil):
		return held, Report{}, nil
	case found != nil:
		return nil, found.report, nil
	}
	s.dropPlan(held) // one that failed wrote nothing, and may be tried again
	if len(s.plans) >= s.limits.TransferPlans {
		oldest := slices.IndexFunc(s.plans, (*planning).finished)
		if oldest < 0 {
			return nil, Report{}, fail(Busy, "%d plans are being made already", len(s.plans))
		}
		s.dropPlan(s.plans[oldest])
	}
	p := &planning{claim: c, done: make(chan struct{})}
	s.plans = append(s.plans, p)
	s.work.Go(func() {
		defer close(p.done)
		if p.plan, p.err = s.draft(r, c.id, in); p.err == nil {
			p.err = s.journal.save(c, new(p.plan.report()))
		}
	})
	return p, Report{}, nil
}

func (s *Service) dropPlan(p *planning) {
	s.plans = slices.DeleteFunc(s.plans, func(other *planning) bool { return other == p })
}
