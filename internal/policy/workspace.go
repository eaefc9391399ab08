package policy

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/patchbay-host/patchbay/internal/base/stamp"
	"github.com/patchbay-host/patchbay/internal/base/store"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/guard/rules"
	"github.com/patchbay-host/patchbay/internal/policy/policyfile"
)

// workspaces has those that were used last. Forgetting one loses nothing.
type workspaces struct {
	most int

	mu     sync.Mutex
	byPath map[string]*workspace
	uses   int64
}

// workspace is what is known of one. Each has locks of its own, so that a slow
// disk or a hostile file holds up no other's sessions.
type workspace struct {
	path, policyPath, gitPath string
	lastUse                   int64 // guarded by workspaces.mu

	reading sync.Mutex
	seen    reading // guarded by reading
	file    atomic.Pointer[file]

	identity atomic.Pointer[identity]
}

// reading is a policy's file at one moment.
type reading struct {
	stamp   stamp.Stamp
	content []byte
	err     error
}

// file is what a policy's file comes to.
type file struct {
	exists bool
	// policy is the one that counts, which after a mistake is the last good one.
	policy  policyfile.Policy
	wasGood bool
	mistake string
}

type identity struct {
	repository
	stamp stamp.Stamp
}

func (ws *workspaces) get(path string) *workspace {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	w := ws.byPath[path]
	if w == nil {
		ws.makeRoom()
		w = &workspace{path: path, policyPath: policyfile.Path(path), gitPath: filepath.Join(path, gitName)}
		ws.byPath[path] = w
	}
	ws.uses++
	w.lastUse = ws.uses
	return w
}

// makeRoom is for a caller that holds ws.mu.
func (ws *workspaces) makeRoom() {
	if ws.byPath == nil {
		ws.byPath = map[string]*workspace{}
	}
	if len(ws.byPath) >= ws.most {
		oldest := slices.MinFunc(slices.Collect(maps.Values(ws.byPath)), func(a, b *workspace) int { return int(a.lastUse - b.lastUse) })
		delete(ws.byPath, oldest.path)
	}
}

func (ws *workspaces) all() []*workspace {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	return slices.Collect(maps.Values(ws.byPath))
}

// repository costs one system call while .git stays as it is.
func (w *workspace) repository() repository {
	known := w.identity.Load()
	if known != nil && known.stamp.HoldsFor(w.gitPath) {
		return known.repository
	}
	now := &identity{stamp: stamp.Take(w.gitPath, time.Now())}
	now.repository = identify(w.path)
	w.identity.CompareAndSwap(known, now) // unless it was forgotten meanwhile
	return now.repository
}

// forgetRepository is for a new mark, which a linked worktree's own .git does not show.
func (w *workspace) forgetRepository() { w.identity.Store(&identity{}) }

// lastRepository looks at the disk only if nobody has yet.
func (w *workspace) lastRepository() repository {
	if known := w.identity.Load(); known != nil && known.path != "" {
		return known.repository
	}
	return w.repository()
}

// fileOf takes in any save.
func (s *Service) fileOf(w *workspace) *file {
	w.reading.Lock()
	defer w.reading.Unlock()
	before := w.file.Load()
	if w.seen.stamp.HoldsFor(w.policyPath) {
		return before
	}
	now := s.read(w)
	if len(now.content) == 0 && len(w.seen.content) > 0 {
		time.Sleep(stamp.SavePause)
		now = s.read(w)
	}
	if before == nil || now.err != nil || w.seen.err != nil || !bytes.Equal(now.content, w.seen.content) {
		w.file.Store(s.interpret(w, now, before))
		w.forgetRepository() // it may be another clone's
	}
	w.seen = now
	return w.file.Load()
}

func (s *Service) read(w *workspace) (r reading) {
	r.stamp = stamp.Take(w.policyPath, time.Now())
	r.content, r.err = policyfile.Read(w.path, s.limits)
	if r.err != nil && !errors.Is(r.err, policyfile.ErrNone) {
		r.stamp = stamp.Stamp{} // the failure may pass by itself
	}
	return r
}

// interpret takes the file as it was before, or nil.
func (s *Service) interpret(w *workspace, r reading, before *file) *file {
	if errors.Is(r.err, policyfile.ErrNone) {
		if before != nil && before.exists {
			s.registry.Log.Info("a workspace has no policy any more, so its rules have ended", "workspace", w.path)
			s.noteGood(w, nil)
		}
		return &file{}
	}
	now, err := &file{exists: true}, r.err
	if err == nil {
		now.policy, err = s.parse(r.content)
	}
	if err == nil {
		now.wasGood = true
		s.noteGood(w, r.content)
		return now
	}
	now.mistake = text.Abridge(text.Line(rules.InFile(w.policyPath, err).Error()), s.limits.ReasonBytes)
	if before == nil {
		before = s.lastGood(w)
	}
	if before.wasGood {
		now.policy, now.wasGood = before.policy, true
	} else if now.policy.Rules == nil {
		now.policy = before.policy
	}
	return now
}

// parse takes no caller's context, since every later call depends on the result.
func (s *Service) parse(content []byte) (policyfile.Policy, error) {
	ctx, cancel := context.WithTimeout(context.Background(), s.limits.PolicyExamples)
	defer cancel()
	p, err := policyfile.Parse(ctx, content, s.limits)
	if errors.Is(err, context.DeadlineExceeded) { // a busy machine must not cost a sound policy
		return p, nil
	}
	return p, err
}

// lastGood waits for the disk, but only for a file that is broken when it is first seen.
func (s *Service) lastGood(w *workspace) *file {
	stored, err := store.List(context.Background(), s.config.Store, store.Column[[]byte], `SELECT file FROM policy_last_good WHERE workspace = ?`, w.path)
	if err != nil || len(stored) == 0 {
		return &file{}
	}
	p, err := s.parse(stored[0])
	return &file{policy: p, wasGood: err == nil}
}

// noteGood keeps a file for the next host, which may find it broken.
func (s *Service) noteGood(w *workspace, content []byte) {
	s.notices.forget(mistakeSubject + w.path)
	s.keeper.keep("file "+w.path, func(tx *store.Tx) error {
		if len(content) == 0 {
			return tx.Exec(`DELETE FROM policy_last_good WHERE workspace = ?`, w.path)
		}
		err := tx.Exec(`INSERT OR REPLACE INTO policy_last_good VALUES (?, ?)`, w.path, content)
		return errors.Join(err, keepLatest(tx, "policy_last_good", s.limits.PolicyWorkspaces))
	})
}
