package guard

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/patchbay-host/patchbay/internal/base/clock"
	"github.com/patchbay-host/patchbay/internal/base/outbox"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/registry"
)

// The states of a session.
const (
	started = "started"
	working = "working"
	waiting = "waiting"
	idle    = "idle"
	ended   = "ended"
)

// sessions follows what each session is doing, and tells onSession of each change.
type sessions struct {
	registry *registry.Registry
	activity *activity
	projects []Project
	outbox   *outbox.Outbox

	mu    sync.Mutex
	known map[sessionKey]*session
}

type sessionKey struct{ assistant, id string }

func (k sessionKey) String() string { return k.assistant + "/" + k.id }

func keyOf(s topics.AssistantSession) sessionKey { return sessionKey{s.Assistant, s.ID} }

// sessionEntry is the catalogue's ActivitySession.
type sessionEntry struct {
	Session   topics.AssistantSession `json:"session"`
	State     string                  `json:"state"`
	StartedAt string                  `json:"startedAt"`
	UpdatedAt string                  `json:"updatedAt"`
}

type session struct {
	sessionEntry
	// reported is its state by its assistant's events. It shows as waiting
	// instead while any question of its is in the approval queue.
	reported  string
	inQueue   int
	questions []*question
	// askedAbout is the call that it last waited for an answer about.
	askedAbout topics.WaitingFor
}

// question is an assistant's own, which it may get an answer to elsewhere.
type question struct {
	about    string // a tool call's identity
	withdraw context.CancelFunc
}

func newSessions(r *registry.Registry, activity *activity, projects []Project, stored []sessionEntry) *sessions {
	ss := &sessions{registry: r, activity: activity, projects: projects, outbox: outbox.New(r.Busy), known: map[sessionKey]*session{}}
	for _, entry := range stored {
		ss.known[keyOf(entry.Session)] = &session{sessionEntry: entry, reported: entry.State}
	}
	return ss
}

// complete fills in what is known of a session from its earlier events.
func (ss *sessions) complete(given topics.AssistantSession) topics.AssistantSession {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	if s := ss.known[keyOf(given)]; s != nil && s.State != ended {
		given.Root, given.Model = cmp.Or(given.Root, s.Session.Root), cmp.Or(given.Model, s.Session.Model)
	}
	given.Root = cmp.Or(given.Root, given.Cwd)
	given.ProjectID = ss.projectOf(given.Root)
	return given
}

// projectOf returns the innermost project that holds folder, or "".
func (ss *sessions) projectOf(folder string) (id string) {
	longest := -1
	for _, project := range ss.projects {
		inside, err := filepath.Rel(project.Path, folder)
		if err == nil && filepath.IsLocal(inside) && len(project.Path) > longest {
			id, longest = project.ID, len(project.Path)
		}
	}
	return id
}

func (ss *sessions) set(identified topics.AssistantSession, state string) {
	if state == idle || state == ended {
		ss.withdrawQuestions(identified, "")
	}
	ss.change(identified, func(s *session) { s.reported = state })
}

// awaitOwner has a session show as waiting until done is called.
func (ss *sessions) awaitOwner(identified topics.AssistantSession) (done func()) {
	ss.change(identified, func(s *session) { s.inQueue++ })
	return func() {
		ss.change(identified, func(s *session) { s.inQueue-- })
	}
}

// openQuestion returns a context that ends when the session moves on from a call.
func (ss *sessions) openQuestion(ctx context.Context, identified topics.AssistantSession, about string) (_ context.Context, closeQuestion func()) {
	ctx, cancel := context.WithCancel(ctx)
	q := &question{about, cancel}
	ss.change(identified, func(s *session) {
		s.reported = working // which it goes back to
		s.questions = append(s.questions, q)
	})
	return ctx, func() {
		cancel()
		ss.change(identified, func(s *session) {
			s.questions = slices.DeleteFunc(s.questions, func(other *question) bool { return other == q })
		})
	}
}

// withdrawQuestions ends the questions about one call, or with "" about any.
func (ss *sessions) withdrawQuestions(identified topics.AssistantSession, about string) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	if s := ss.known[keyOf(identified)]; s != nil {
		for _, q := range s.questions {
			if about == "" || q.about == about {
				q.withdraw()
			}
		}
	}
}

// change edits a session, which it makes if need be, and tells of a new state.
func (ss *sessions) change(identified topics.AssistantSession, edit func(*session)) {
	defer ss.outbox.Flush()
	now := clock.Stamp(ss.registry.Clock.Now())
	ss.mu.Lock()
	defer ss.mu.Unlock()
	s := ss.known[keyOf(identified)]
	if s == nil {
		ss.makeRoom()
		s = &session{sessionEntry: sessionEntry{StartedAt: now}, reported: working}
		ss.known[keyOf(identified)] = s
	}
	edit(s)
	before := s.State
	s.Session, s.State, s.UpdatedAt = identified, s.reported, now
	if s.inQueue > 0 && s.reported != ended {
		s.State = waiting
	}
	ss.activity.noteSession(s.sessionEntry)
	if s.State != before {
		event := topics.NewEvent(topics.OnSession{Session: identified, Type: s.State, WaitingFor: s.waitingFor()})
		ss.outbox.Add(func() { ss.registry.Publish(event) })
	}
}

// makeRoom forgets the session that has been silent longest, unless the owner
// is being asked about it. The caller holds ss.mu.
func (ss *sessions) makeRoom() {
	if len(ss.known) < ss.registry.Limits.ActivitySessions {
		return
	}
	quiet := slices.DeleteFunc(slices.Collect(maps.Values(ss.known)), func(s *session) bool { return s.inQueue > 0 })
	if len(quiet) > 0 {
		oldest := slices.MinFunc(quiet, func(a, b *session) int { return strings.Compare(a.UpdatedAt, b.UpdatedAt) })
		delete(ss.known, keyOf(oldest.Session))
	}
}
