// Package approval is the one queue in which requests wait for the owner.
// Only the owner's surfaces, the boards that the owner trusts, and an embedder's
// approver are given the means to decide.
package approval

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/clock"
	"github.com/patchbay-host/patchbay/internal/base/redact"
	"github.com/patchbay-host/patchbay/internal/base/share"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

// Changed is the topic on which the queue announces any change.
const Changed = "approvalsChanged"

// Kind is what a request is about.
type Kind string

// The kinds. Permission is an assistant's question, and Tool is a plugin's
// about an assistant's call.
const (
	Install    Kind = "install"
	Transfer   Kind = "transfer"
	Shell      Kind = "shell"
	Pairing    Kind = "pairing"
	Job        Kind = "job"
	Permission Kind = "permission"
	Tool       Kind = "tool"
	Policy     Kind = "policy"
)

// IsQuestion reports whether a kind is about an assistant's call. A board can answer no other.
func (k Kind) IsQuestion() bool { return k == Permission || k == Tool }

// Request is a question for the owner. It never changes, and its id is never
// used again, so a decision is of exactly what was shown. All its text may
// come from strangers.
type Request struct {
	ID      string `json:"id"` // set by the queue
	Kind    Kind   `json:"kind"`
	Summary string `json:"summary"`
	// Facts and Warnings are all that the owner needs to see, whatever the kind.
	Facts    []Fact   `json:"facts,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	// Grants can be withheld one by one.
	Grants []Grant `json:"grants,omitempty"`
	// Choices, if any, are alternatives of which an approval must pick one.
	Choices []string `json:"choices,omitempty"`
	// OffersStorage means that an approval may hand a replaced plugin's stored values on to the new one.
	OffersStorage bool `json:"offersStorage,omitempty"`
	// Call is the id by which to make an exception, if a guard asks about a call.
	Call string `json:"call,omitempty"`
	// Details is the same for programs; its shape depends on the kind.
	Details   json.RawMessage `json:"details,omitempty"`
	CreatedAt string          `json:"createdAt"` // set by the queue
	// Asker is whose share of the queue the request counts against.
	Asker string `json:"-"`
	// Brief is a question about an assistant's call, for a board's screen.
	Brief Brief `json:"-"`
	// Summarise is set by [Request.Summarised].
	Summarise func(secrets redact.Finder) string `json:"-"`
}

// Brief is a question in as few words as leave nothing out.
type Brief struct {
	// Who is the assistant and where it works.
	Who string
	// What is all that an approval allows. Without it, no screen can approve.
	What string
}

// Fact is one labelled line of a request.
type Fact struct {
	Label string `json:"label"`
	Value string `json:"value"`
}

// Grant is a capability that an install asks for.
type Grant struct {
	manifests.Capability
	// New marks what an update asks for beyond the installed version.
	New bool `json:"new,omitempty"`
}

// Decision is the owner's answer.
type Decision struct {
	Approved bool
	Withhold []string
	Choice   string
	// Board is the id of the board at which it was given, if it was.
	Board string
	// KeepStorage takes what [Request.OffersStorage] offers.
	KeepStorage bool

	conclude func(Outcome) // set by the queue
}

// Queue holds the undecided requests. It is safe for concurrent use.
type Queue struct {
	registry   *registry.Registry
	witness    func(Request, Decision, Outcome)
	mu         sync.Mutex
	waiting    []*entry
	attendants []*attendant
}

type entry struct {
	request   Request
	apply     func(Decision) error
	deciding  bool
	delegated bool
	open      context.Context
	close     context.CancelFunc
}

// NewQueue returns an empty queue.
func NewQueue(r *registry.Registry) *Queue {
	return &Queue{registry: r, witness: func(Request, Decision, Outcome) {}}
}

// Post adds a request and returns at once. Apply carries out the decision; if
// it fails, the owner sees why and the request stays. Withdraw may be called
// at any time, from apply too.
func (q *Queue) Post(request Request, apply func(Decision) error) (withdraw func()) {
	_, withdraw = q.Submit(request, apply)
	return withdraw
}

// Submit is Post for one who needs the request's id.
func (q *Queue) Submit(request Request, apply func(Decision) error) (id string, withdraw func()) {
	e := q.newEntry(request, apply)
	q.mu.Lock()
	q.waiting = append(q.waiting, e)
	q.mu.Unlock()
	q.registry.Publish(registry.Event{Topic: Changed})
	return e.request.ID, func() { q.remove(e) }
}

func (q *Queue) newEntry(request Request, apply func(Decision) error) *entry {
	request.ID, request.CreatedAt = strings.ToLower(rand.Text()[:8]), clock.Stamp(q.registry.Clock.Now())
	e := &entry{request: request, apply: apply}
	e.open, e.close = context.WithCancel(context.Background())
	return e
}

// Room refuses when too many requests of a kind wait already. Whoever posts on
// behalf of a stranger should check it.
func (q *Queue) Room(kind Kind) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if all, _ := q.count(kind, ""); all >= q.registry.Limits.PendingApprovals {
		return errCrowded(kind, all)
	}
	return nil
}

// addIfRoom is fairer than Room: one asker that fills a kind keeps no other out.
func (q *Queue) addIfRoom(e *entry) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	all, own := q.count(e.request.Kind, e.request.Asker)
	if !share.Admits(q.registry.Limits.PendingApprovals, all, own) {
		return errCrowded(e.request.Kind, all)
	}
	q.waiting = append(q.waiting, e)
	return nil
}

// count is called with q.mu held.
func (q *Queue) count(kind Kind, asker string) (all, own int) {
	for _, e := range q.waiting {
		if e.request.Kind != kind {
			continue
		}
		all++
		if e.request.Asker == asker {
			own++
		}
	}
	return all, own
}

func errCrowded(kind Kind, waiting int) error {
	return abi.Errorf(abi.RateLimited, "%d %s requests already wait for the owner", waiting, kind).Next("ask again when some are decided")
}

// Ask posts a request and waits for its decision. It is withdrawn if ctx ends,
// and refused if its asker has had its share of a queue that is full.
func (q *Queue) Ask(ctx context.Context, request Request) (Decision, error) {
	return q.AskReportingID(ctx, request, func(string) {})
}

// AskReportingID is Ask that tells posted the request's id before it waits.
func (q *Queue) AskReportingID(ctx context.Context, request Request, posted func(id string)) (Decision, error) {
	decided := make(chan Decision)
	e := q.newEntry(request, func(d Decision) error {
		select {
		case decided <- d:
			return nil
		case <-ctx.Done():
			return abi.Errorf(abi.Cancelled, "the request was withdrawn")
		}
	})
	defer q.remove(e)
	if err := q.addIfRoom(e); err != nil {
		return Decision{}, err
	}
	q.registry.Publish(registry.Event{Topic: Changed})
	posted(e.request.ID)
	select {
	case d := <-decided:
		return d, nil
	case <-ctx.Done():
		return Decision{}, context.Cause(ctx)
	}
}

// List returns the waiting requests, oldest first.
func (q *Queue) List() []Request {
	q.mu.Lock()
	defer q.mu.Unlock()
	requests := make([]Request, len(q.waiting))
	for i, e := range q.waiting {
		requests[i] = e.request
	}
	return requests
}

// Decide answers a request, once.
func (q *Queue) Decide(id string, decision Decision) error {
	e, err := q.claim(id, decision)
	if err != nil {
		return err
	}
	given := decision
	given.conclude = func(outcome Outcome) { q.witness(e.request, decision, outcome) }
	if err := e.apply(given); err != nil {
		q.mu.Lock()
		defer q.mu.Unlock()
		e.deciding = false
		return err
	}
	q.remove(e)
	q.witness(e.request, decision, Outcome{})
	return nil
}

func (q *Queue) claim(id string, decision Decision) (*entry, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	at := slices.IndexFunc(q.waiting, func(e *entry) bool { return strings.EqualFold(e.request.ID, id) && !e.deciding })
	if at < 0 {
		return nil, registry.NotFound("waiting request", id)
	}
	e := q.waiting[at]
	if decision.Board != "" && !e.request.Kind.IsQuestion() {
		return nil, abi.Errorf(abi.PermissionDenied, "a board cannot answer a request of the kind %s", e.request.Kind)
	}
	for _, grant := range decision.Withhold {
		if !slices.ContainsFunc(e.request.Grants, func(g Grant) bool { return g.Grant == grant }) {
			return nil, abi.Errorf(abi.InvalidInput, "request %s does not ask for %q, so that cannot be withheld", id, grant)
		}
	}
	if decision.KeepStorage && !e.request.OffersStorage {
		return nil, abi.Errorf(abi.InvalidInput, "request %s replaces no stored data, so there is none to keep", id)
	}
	if choices := e.request.Choices; decision.Approved && len(choices) > 0 && !slices.Contains(choices, decision.Choice) {
		return nil, abi.Errorf(abi.InvalidInput, "request %s needs a choice", id).Next("choose one of %q", choices)
	}
	e.deciding = true
	return e, nil
}

func (q *Queue) remove(e *entry) {
	q.mu.Lock()
	at := slices.Index(q.waiting, e)
	if at >= 0 {
		q.waiting = slices.Delete(q.waiting, at, at+1)
	}
	q.mu.Unlock()
	if e.close(); at >= 0 {
		q.registry.Publish(registry.Event{Topic: Changed})
	}
}
