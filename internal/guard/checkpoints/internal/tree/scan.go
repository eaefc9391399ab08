package tree

import (
	"context"
	"io"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// Options say what a scan looks at and holds.
type Options struct {
	Scopes []Scope
	// Private and Store are folders that are never entered, but for a workspace that lies in Private.
	Private, Store string
	// FileBytes bounds a file, and IgnoredFileBytes one that is ignored and not named.
	FileBytes, IgnoredFileBytes int64
	// Past Files or Bytes in all, nothing new is taken in.
	Files, Bytes int64
	// KeepHeld goes on holding what has become ignored, since a call that is
	// being watched may have changed the rules as well as the files.
	KeepHeld bool
	// Save stores a file's bytes and returns its Content. If it fails with anything but
	// a *fs.PathError, the scan does. Without it nothing is read, and the tree is good for nothing more.
	Save func(io.Reader) (string, error)
	// GiveWay, if it is set and reports true, ends the scan early. What was found until then is kept.
	GiveWay func() bool
	// Began is the time by the clock that stamps files.
	Began time.Time
}

// Update is an entry that is no longer as it was stored.
type Update struct {
	Path   string
	Before State
	After  Entry
	// Changed means that the disk has changed, and not only what is known of it.
	Changed bool
	// Watched means that a scan of the whole workspace had seen Before.
	Watched bool
}

// Lack is something that is not held.
type Lack struct {
	Path  string
	Cause Cause
}

// Result is what a scan found, in no order.
type Result struct {
	Updates []Update
	Lacks   []Lack
	// Full means that the scan went past Files or Bytes.
	Full bool
	// GaveWay means that it ended early.
	GaveWay bool
}

type scan struct {
	Options
	ctx          context.Context
	fail         context.CancelCauseFunc
	workspace    string
	whole        bool
	spareHelpers atomic.Int32
	files, bytes atomic.Int64
	gaveWay      atomic.Bool

	mu     sync.Mutex
	result Result
}

// Scan brings the tree up to date. After an error the tree is good for nothing more.
func (t *Tree) Scan(ctx context.Context, o Options) (Result, error) {
	s := &scan{Options: o, workspace: t.workspace}
	s.spareHelpers.Store(int32(min(2*runtime.GOMAXPROCS(0), 8))) // more than the cores, so that none waits to be given work
	s.ctx, s.fail = context.WithCancelCause(ctx)
	defer s.fail(nil)
	named := NamedBy(o.Scopes...)
	s.whole = slices.ContainsFunc(o.Scopes, func(scope Scope) bool { return scope.Whole })
	if s.whole {
		named.add(t.workspace)
	}
	if named.all {
		s.lack("/", TooMuch)
	}
	t.outermost = t.outermost.renewed(nil, t.workspace, withoutGit)
	s.passThrough(t.top.folder, place{path: "/", fd: unix.AT_FDCWD, named: named, workspace: t.workspace, rules: t.outermost})
	s.result.Full, s.result.GaveWay = s.isFull(), s.gaveWay.Load()
	return s.result, context.Cause(s.ctx)
}

func (s *scan) isFull() bool { return s.files.Load() > s.Files || s.bytes.Load() > s.Bytes }

func (s *scan) mustStop() bool {
	if s.GiveWay != nil && s.GiveWay() {
		s.gaveWay.Store(true)
	}
	return s.gaveWay.Load() || s.ctx.Err() != nil
}

func (s *scan) lack(path string, cause Cause) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.result.Lacks = append(s.result.Lacks, Lack{path, cause})
}

// set gives a node of a folder its new entry. changed is whether the disk has.
func (s *scan) set(n *node, in *place, now Entry, changed bool) {
	if n.Entry == now {
		return
	}
	path := join(in.path, n.name)
	if n.folder != nil && now.Kind != Folder {
		inside := in.below(n, path)
		for _, child := range n.folder.children {
			s.set(child, &inside, Entry{}, true)
		}
		n.folder = nil
	}
	if n.folder == nil && now.Kind == Folder {
		n.folder = &folder{}
	}
	wasKnown := !in.unknown || in.named.child(n.name) != nil
	update := Update{Path: path, Before: n.State, After: now, Changed: changed && wasKnown, Watched: in.watched}
	update.Watched = update.Watched || path == s.workspace && n.Lack == ""
	n.Entry = now
	s.mu.Lock()
	defer s.mu.Unlock()
	s.result.Updates = append(s.result.Updates, update)
}
