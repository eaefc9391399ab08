package guard

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/patchbay-host/patchbay/internal/base/claim"
	"github.com/patchbay-host/patchbay/internal/base/clock"
	"github.com/patchbay-host/patchbay/internal/base/redact"
	"github.com/patchbay-host/patchbay/internal/base/store"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// activityChanged is the topic of each new entry.
const activityChanged = "activityChanged"

// What an entry is about.
const (
	aboutPrompt   = "prompt"
	aboutTool     = "tool"
	aboutResult   = "result"
	aboutQuestion = "question"
	aboutEvent    = "event"
)

// entry is the catalogue's ActivityCall. Its JSON is stored.
type entry struct {
	Seq       int64            `json:"seq"`
	At        string           `json:"at"`
	SessionID string           `json:"sessionId"`
	Assistant string           `json:"assistant"`
	Subject   string           `json:"subject"`
	Cwd       string           `json:"cwd,omitempty"`
	Root      string           `json:"root,omitempty"`
	Tool      string           `json:"tool,omitempty"`
	Summary   string           `json:"summary,omitempty"`
	Changed   bool             `json:"changed,omitempty"`
	Unknown   bool             `json:"unknown,omitempty"`
	Decision  string           `json:"decision"`
	Reason    string           `json:"reason"`
	Plugin    string           `json:"plugin"`
	Answer    string           `json:"answer,omitempty"`
	Board     string           `json:"board,omitempty"`
	Ms        float64          `json:"ms"`
	Skipped   []client.HookRun `json:"skipped,omitempty"`

	Rule       string               `json:"rule,omitempty"`
	Call       string               `json:"call,omitempty"`
	Objections []pipeline.Objection `json:"objections,omitempty"`
	Excepted   []pipeline.Objection `json:"excepted,omitempty"`
	Paused     []string             `json:"paused,omitempty"`
	// Retry is stored with a stop, and never shown.
	Retry retry `json:"retry,omitzero"`
}

func newEntry(session topics.AssistantSession, subject string, v client.Verdict, took time.Duration) entry {
	return entry{
		SessionID: session.ID, Assistant: session.Assistant, Subject: subject, Cwd: session.Cwd, Root: session.Root,
		Decision: v.Decision, Reason: v.Reason, Plugin: v.Plugin, Rule: v.Rule, Skipped: v.Skipped,
		Ms: float64(took.Microseconds()) / 1000,
	}
}

// activity is the record of sessions and verdicts. News waits in memory for a
// moment and is then stored together, so that no hook waits for the disk.
type activity struct {
	registry *registry.Registry
	store    *store.Store
	// storing is held while a batch is on its way to the store, so that
	// whoever reads afterwards finds it there.
	storing claim.Claim

	mu      sync.Mutex
	pending batch
	timer   clock.Timer // set while anything is pending
	closed  bool
}

// batch is what has yet to be stored.
type batch struct {
	calls    []entry
	sessions map[sessionKey]sessionEntry
	callers  map[string]string // when each assistant last called
	counts   map[countKey]counts
}

func newBatch() batch {
	return batch{sessions: map[sessionKey]sessionEntry{}, callers: map[string]string{}, counts: map[countKey]counts{}}
}

func newActivity(r *registry.Registry, db *store.Store) *activity {
	return &activity{registry: r, store: db, pending: newBatch()}
}

func (a *activity) add(e entry) {
	limits := a.registry.Limits
	e = a.stamped(e)
	a.note(func(b *batch) {
		b.count(e)
		b.calls = append(b.calls, e)
		b.calls = b.calls[max(len(b.calls)-limits.ActivityCalls, 0):]
	})
	a.registry.Publish(registry.Event{Topic: activityChanged})
}

// stamped returns an entry as it is kept in memory.
func (a *activity) stamped(e entry) entry {
	limits := a.registry.Limits
	e.At = clock.Stamp(a.registry.Clock.Now())
	// Copies, or a short entry would keep a long command in memory.
	e.Summary = strings.Clone(redact.Head(e.Summary, limits.ActivityTextBytes))
	e.Reason = strings.Clone(redact.Head(e.Reason, limits.ReasonBytes))
	return e
}

func (a *activity) noteSession(s sessionEntry) {
	a.note(func(b *batch) { b.sessions[keyOf(s.Session)] = s })
}

func (a *activity) noteCaller(assistant string) {
	now := clock.Stamp(a.registry.Clock.Now())
	a.note(func(b *batch) { b.callers[assistant] = now })
}

func (a *activity) note(edit func(*batch)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed {
		return
	}
	edit(&a.pending)
	if a.timer == nil {
		a.timer = a.registry.Clock.AfterFunc(a.registry.Limits.ActivityFlush, a.flush)
	}
}

// flush stores what is pending. If that fails, the verdicts still stood.
func (a *activity) flush() {
	a.storing.TakeWhenFree()
	defer a.storing.Release()
	news, found := a.takePending()
	if !found {
		return
	}
	for i, e := range news.calls {
		news.calls[i] = e.masked(a.registry.AllSecrets, a.registry.Limits)
	}
	err := a.store.Do(context.Background(), func(tx *store.Tx) error { return a.write(tx, news) })
	if err != nil {
		a.storing.AfterRelease(func() {
			a.registry.Log.Error("some activity could not be stored", "calls", len(news.calls), "error", err)
		})
	}
}

func (a *activity) takePending() (batch, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.timer == nil {
		return batch{}, false
	}
	a.timer.Stop()
	news := a.pending
	a.pending, a.timer = newBatch(), nil
	return news, true
}

func (a *activity) close() {
	a.mu.Lock()
	a.closed = true
	a.mu.Unlock()
	a.flush()
}
