package tree

import (
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/patchbay-host/patchbay/internal/base/subpath"
)

// place is a folder as a scan finds it.
type place struct {
	path      string
	fd        int // unix.AT_FDCWD if it is only passed through
	named     *Named
	workspace string

	all     bool // a scope names it, or a folder above it
	whole   bool // it is scanned as a part of the workspace
	ignored bool // only what is tracked is held here
	watched bool // it and the folders above it, up to the workspace, had been listed
	unknown bool // it had not been listed, so what is found here is not news

	rules      *rules
	repository *repository
}

// below returns the place of a folder in p. n still has its former state.
func (p *place) below(n *node, path string) place {
	inside := *p
	inside.path, inside.fd, inside.named = path, unix.AT_FDCWD, p.named.child(n.name)
	inside.all = p.all || inside.named != nil && inside.named.all
	wasUnlisted := n.Kind == Folder && n.Lack != ""
	inside.watched = (p.watched || path == p.workspace) && !wasUnlisted
	inside.unknown = wasUnlisted || p.unknown && inside.named == nil
	return inside
}

// nameOf is how to name a node to the system, beside p.fd.
func (p *place) nameOf(n *node) string {
	if p.fd == unix.AT_FDCWD {
		return join(p.path, n.name)
	}
	return n.name
}

// passThrough visits only the named entries of a folder.
func (s *scan) passThrough(f *folder, in place) {
	if in.named == nil {
		return
	}
	in.all, in.whole = false, false
	var nodes []*node
	for _, name := range slices.Sorted(maps.Keys(in.named.below)) {
		nodes = append(nodes, f.child(name))
	}
	s.visitAll(f, nodes, &in)
}

func (s *scan) visitAll(f *folder, nodes []*node, in *place) {
	var st unix.Stat_t
	others := helpers{spare: &s.spareHelpers}
	var heldBytes int64
	for _, n := range nodes {
		err := unix.Fstatat(in.fd, in.nameOf(n), &st, unix.AT_SYMLINK_NOFOLLOW)
		switch {
		case err == nil && n.stamp == stampOf(&st) && n.Lack == "" && n.Mode == modeOf(&st):
			heldBytes += n.Size
		case s.mustStop():
		case errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR):
			s.set(n, in, Entry{}, true)
		case err != nil:
			s.set(n, in, Entry{State: State{Kind: max(n.Kind, File), Mode: n.Mode, Lack: Unreadable}}, n.Lack == "" && n.Kind != Folder)
			s.lack(join(in.path, n.name), Unreadable)
		case kindOf(&st) == Folder:
			mode, now := modeOf(&st), stampOf(&st)
			others.do(func() { s.visitFolder(n, in, mode, now) })
		default:
			s.visitFile(n, in, &st)
		}
	}
	s.bytes.Add(heldBytes)
	others.wait()
	if slices.ContainsFunc(nodes, isAbsent) {
		f.children, f.listed = slices.DeleteFunc(f.children, isAbsent), stamp{}
	}
}

func isAbsent(n *node) bool { return n.Kind == Absent }

// barred returns why a path is never held.
func (s *scan) barred(name, path string) Cause {
	switch {
	case strings.EqualFold(name, ".git"):
		return Repository
	case path == s.Store, s.isPrivate(path):
		return Private
	}
	return ""
}

// isPrivate lets a scan through to a workspace in that folder, as the default project is.
func (s *scan) isPrivate(path string) bool {
	if s.workspace == s.Private || !subpath.Within(s.workspace, s.Private) {
		return path == s.Private
	}
	return subpath.Within(path, s.Private) && !subpath.Within(path, s.workspace) && !subpath.Within(s.workspace, path)
}

func (s *scan) visitFolder(n *node, in *place, mode uint32, now stamp) {
	inside := in.below(n, join(in.path, n.name))
	inside.whole = in.whole || s.whole && inside.path == s.workspace
	state := State{Kind: Folder, Mode: mode, Lack: s.barred(n.name, inside.path)}
	isBarred := state.Lack != ""
	isWanted := inside.all || inside.whole
	if !isBarred {
		state.Lack = s.whyNotEnter(n, in, &inside)
	}
	var listing []string
	if isWanted && state.Lack == "" {
		var err error
		inside.fd, listing, err = openFolder(n, in, now)
		if err != nil {
			state.Lack = Unreadable
		}
	}
	s.set(n, in, Entry{State: state}, !state.Same(n.State))
	if isBarred || isWanted && state.Lack != "" {
		s.lack(inside.path, state.Lack)
	}
	if isBarred {
		return
	}
	f := n.folder
	if inside.fd == unix.AT_FDCWD {
		s.passThrough(f, inside)
		return
	}
	defer unix.Close(inside.fd)
	if f.listed != now {
		s.relist(f, listing, &inside)
		f.listed = now.ifSettled(s.Began)
	}
	if inside.whole && !inside.all {
		inside = s.withRulesOf(f, inside)
	}
	s.files.Add(int64(len(f.children)))
	s.visitAll(f, f.children, &inside)
}

// whyNotEnter returns the Lack of a folder, and notes in inside whether it is ignored.
func (s *scan) whyNotEnter(n *node, in, inside *place) Cause {
	wasHeld := n.Kind == Folder && n.Lack == ""
	switch {
	case !inside.all && !inside.whole && n.Kind == Folder:
		return n.Lack
	case !inside.all && !inside.whole:
		return Unlisted
	case !wasHeld && s.isFull():
		return TooMuch
	case inside.all || !in.whole:
		return ""
	}
	inside.ignored = in.ignored || isIgnored(n.folder, inside.path, in.rules)
	if inside.ignored && !in.repository.tracks(inside.path) && (!wasHeld || !s.KeepHeld) {
		return Ignored
	}
	return ""
}

// isIgnored remembers its answer in f, if there is one.
func isIgnored(f *folder, path string, r *rules) bool {
	if f == nil {
		return r.ignores(path, true)
	}
	if f.judgedBy != r {
		f.judgedBy, f.ignored = r, r.ignores(path, true)
	}
	return f.ignored
}

// openFolder also reads its names, sorted, unless they are known.
func openFolder(n *node, in *place, now stamp) (fd int, listing []string, err error) {
	const flags = unix.O_DIRECTORY | unix.O_NOFOLLOW | unix.O_CLOEXEC
	if n.folder == nil || n.folder.listed != now {
		fd, err = unix.Openat(in.fd, in.nameOf(n), flags|unix.O_RDONLY, 0)
		if err != nil {
			return unix.AT_FDCWD, nil, err
		}
		dir := os.NewFile(uintptr(fd), n.name)
		defer dir.Close()
		listing, err = dir.Readdirnames(0)
		if err != nil {
			return unix.AT_FDCWD, nil, err
		}
		slices.Sort(listing)
	}
	fd, err = unix.Openat(in.fd, in.nameOf(n), flags|onlyToLookIn, 0)
	if err != nil {
		return unix.AT_FDCWD, nil, err
	}
	return fd, listing, nil
}

// relist makes the children of f those of a listing. New ones are absent until they are visited.
func (s *scan) relist(f *folder, listing []string, in *place) {
	children := make([]*node, len(listing))
	for _, n := range f.children {
		if at, found := slices.BinarySearch(listing, n.name); found {
			children[at] = n
		} else {
			s.set(n, in, Entry{}, true)
		}
	}
	for at, name := range listing {
		if children[at] == nil {
			children[at] = &node{name: name}
		}
	}
	f.children = children
}
