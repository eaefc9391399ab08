package guard

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"github.com/patchbay-host/patchbay/internal/catalogue/limits"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// runningCalls remembers each call that was let through until its result comes.
// By then the disk no longer shows what the call found, and some assistants give
// a call no id by which to know it again.
type runningCalls struct {
	limits *limits.Limits

	mu    sync.Mutex
	calls []runningCall // oldest first
	bytes int
	made  int // the ids made up so far
}

type runningCall struct {
	session sessionKey
	knownCall
	bytes int
}

func fingerprint(request client.ToolRequest) (sum [sha256.Size]byte) {
	hash := sha256.New()
	hash.Write([]byte(request.Name))
	hash.Write(request.Input)
	return [sha256.Size]byte(hash.Sum(sum[:0]))
}

// idOf makes one up for a call that has none.
func (r *runningCalls) idOf(call knownCall) string {
	if call.ID != "" {
		return call.ID
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.made++
	return fmt.Sprintf("%x-%d", call.fingerprint[:6], r.made)
}

func (r *runningCalls) begin(session topics.AssistantSession, call knownCall) {
	// Its texts are kept a few times over, as the line, its words and its edits.
	const copies, bytesOfAnEntry = 4, 256
	bytes := copies*len(call.Input) + bytesOfAnEntry*(len(call.Effects)+len(call.Commands))
	call.Input, call.bareEffects = nil, nil
	r.mu.Lock()
	defer r.mu.Unlock()
	r.calls = append(r.calls, runningCall{keyOf(session), call, bytes})
	r.bytes += bytes
	for len(r.calls) > 1 && (len(r.calls) > r.limits.RunningCalls || r.bytes > r.limits.RunningCallBytes) {
		r.remove(0)
	}
}

// remove is called with r.mu held.
func (r *runningCalls) remove(at int) {
	r.bytes -= r.calls[at].bytes
	r.calls = slices.Delete(r.calls, at, at+1)
}

// find returns the call that a later event is about, and forgets it if it has ended.
func (r *runningCalls) find(session topics.AssistantSession, later knownCall, hasEnded bool) (knownCall, bool) {
	tests := []func(knownCall) bool{func(c knownCall) bool { return c.ID == later.ID }}
	if later.ID == "" {
		tests = []func(knownCall) bool{
			func(c knownCall) bool { return c.fingerprint == later.fingerprint },
			func(c knownCall) bool { return c.identity == later.identity }, // an assistant may add to an input, or reorder it
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, matches := range tests {
		// The newest first: one that its user refused never gets a result.
		for at, call := range slices.Backward(r.calls) {
			if call.session != keyOf(session) || !matches(call.knownCall) {
				continue
			}
			if hasEnded {
				r.remove(at)
			}
			return call.knownCall, true
		}
	}
	return knownCall{}, false
}

// afterCall returns a call that has run, as it was worked out before.
func (s *Service) afterCall(ctx context.Context, c caller, request client.ToolRequest) knownCall {
	call, asked := s.readCall(c, request)
	before, found := s.running.find(c.AssistantSession, call, true)
	if found && (before.fingerprint == call.fingerprint || before.identity == call.identity) {
		before.Input = call.Input
		return before
	}
	call.ID = s.running.idOf(call)
	setting := s.settingOf(c)
	setting.Machine.Git = nil // what was unsaved can no longer be told
	return s.workOut(ctx, call, asked, setting)
}
