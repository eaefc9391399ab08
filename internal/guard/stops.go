package guard

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base32"
	"slices"
	"strings"
	"sync"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/registry"
)

// A stop is an entry of the activity that has objections, and an id by which to overrule them.

// retry is what an exception needs to know of a stop. The rest of its entry is masked and cut.
type retry struct {
	Digest    string `json:"digest"`
	Workspace string `json:"workspace"`
	// Leaves means that it reaches beyond its workspace.
	Leaves bool `json:"leaves,omitempty"`
}

func (e entry) shown() entry {
	e.Retry = retry{}
	return e
}

// addObjections records each rule once.
func (e *entry) addObjections(answer pipeline.Answer) {
	e.Objections, e.Paused = decidingFirst(answer.Objections), answer.Paused
	if answer.Decision != pipeline.Deny { // which leaves them unused
		e.Excepted = decidingFirst(answer.Excepted)
	}
}

// decidingFirst puts denials before asks, and keeps one objection of each rule.
func decidingFirst(objections []pipeline.Objection) (distinct []pipeline.Objection) {
	for _, decision := range []string{pipeline.Deny, pipeline.Ask} {
		for _, o := range objections {
			isSame := func(other pipeline.Objection) bool {
				return other.Plugin == o.Plugin && other.Rule == o.Rule && other.Failed == o.Failed
			}
			if o.Decision == decision && !slices.ContainsFunc(distinct, isSame) {
				distinct = append(distinct, o)
			}
		}
	}
	return distinct
}

// noteStop makes an entry with objections a stop. It returns the id to tell its
// caller, which is "" on a host that only rehearses.
func (s *Service) noteStop(e *entry, tried attempt) (call string) {
	if len(e.Objections) == 0 {
		return ""
	}
	e.Call = s.stops.idOf(*e, tried)
	e.Retry = retry{Digest: tried.Digest, Workspace: tried.workspace, Leaves: tried.outside() != ""}
	s.stops.add(s.activity.stamped(*e), s.registry.Limits.RecentStops)
	if !s.config.KeepsRecords {
		return ""
	}
	return e.Call
}

// recentStops has those that the stored activity may lack: while they wait for the owner, or the disk is full.
type recentStops struct {
	// salt keeps an id from telling anything of its call.
	salt string

	mu    sync.Mutex
	stops []entry // oldest first, and not masked
}

// idOf is the same while a session's call meets the same objections, so that a retry gives the person no new id.
func (r *recentStops) idOf(stop entry, tried attempt) string {
	parts := []any{r.salt, stop.Assistant, stop.SessionID, tried.Digest}
	for _, o := range stop.Objections {
		parts = append(parts, o.Plugin, o.Rule, o.Decision, o.Failed)
	}
	sum := sha256.Sum256(registry.MustEncode(parts))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:5]))
}

func (r *recentStops) add(stop entry, most int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stops = append(r.stops, stop)
	r.stops = r.stops[max(len(r.stops)-most, 0):]
}

func (r *recentStops) find(call string) (entry, bool) {
	return r.newest(func(stop entry) bool { return stop.Call == call })
}

func (r *recentStops) lastBy(plugin, rule string) (entry, bool) {
	isByRule := func(o pipeline.Objection) bool { return o.Plugin == plugin && strings.EqualFold(o.Rule, rule) }
	return r.newest(func(stop entry) bool { return slices.ContainsFunc(stop.Objections, isByRule) })
}

func (r *recentStops) newest(picks func(entry) bool) (entry, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, stop := range slices.Backward(r.stops) {
		if picks(stop) {
			return stop, true
		}
	}
	return entry{}, false
}

func (r *recentStops) last() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.stops) == 0 {
		return ""
	}
	return r.stops[len(r.stops)-1].Call
}

// findStop takes a stop's id or seq, or "" for the last.
func (s *Service) findStop(ctx context.Context, call string) (entry, error) {
	call = strings.ToLower(cmp.Or(call, s.stops.last()))
	if stop, found := s.stops.find(call); found {
		return stop.masked(s.registry.AllSecrets, s.registry.Limits), nil
	}
	s.activity.flush()
	stored, err := s.activity.storedCalls(ctx, "entry ->> 'call' IS NOT NULL AND ? IN ('', entry ->> 'call', CAST(seq AS TEXT)) ORDER BY seq DESC LIMIT 1", call)
	switch {
	case err != nil:
		return entry{}, err
	case len(stored) > 0:
		return stored[0], nil
	case call == "":
		return entry{}, abi.Errorf(abi.InvalidInput, "no call has been stopped, so there is none to allow")
	}
	return entry{}, registry.NotFound("stopped call", call).Next("patchbay activity shows the id of each")
}
