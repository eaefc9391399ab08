package tree

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// visitFile looks at anything but a folder, if it has changed or is not held.
func (s *scan) visitFile(n *node, in *place, st *unix.Stat_t) {
	path, now := join(in.path, n.name), stampOf(st)
	state := State{Kind: kindOf(st), Mode: modeOf(st), Size: st.Size}
	state.Lack = s.whyNotHold(n, in, path, state)
	if state.Lack == "" {
		var err error
		state.Content, err = s.read(n, in, state)
		if _, ofTheFile := errors.AsType[*fs.PathError](err); ofTheFile {
			state.Lack = Unreadable
		} else if err != nil {
			s.fail(err)
		}
	}
	unheld := now.asContent()
	if state.Kind == Other { // a write to a device changes its time, and nothing that could be held
		unheld = ""
	}
	if state.Lack != "" {
		state.Content = unheld
		s.lack(path, state.Lack)
	}
	isOnlyNewlyHeld := n.Lack != "" && n.Content == unheld && n.Mode == state.Mode
	s.set(n, in, Entry{state, now.ifSettled(s.Began)}, !state.Same(n.State) && !isOnlyNewlyHeld)
}

func (s *scan) whyNotHold(n *node, in *place, path string, state State) Cause {
	if cause := s.barred(n.name, path); cause != "" {
		return cause
	}
	wasHeld := n.Kind != Absent && n.Lack == ""
	isNamed := in.all || in.named.child(n.name) != nil
	switch {
	case state.Kind == Other:
		return Special
	case state.Size > s.FileBytes:
		return TooLarge
	case isNamed || wasHeld && s.KeepHeld:
	case in.ignored || state.Size > s.IgnoredFileBytes && in.rules.ignores(path, false):
		if !in.repository.tracks(path) {
			return Ignored
		}
	}
	s.bytes.Add(state.Size)
	if !wasHeld && s.isFull() {
		return TooMuch
	}
	return ""
}

// read returns the Content of a file or a link.
func (s *scan) read(n *node, in *place, state State) (string, error) {
	if state.Kind == Link {
		return os.Readlink(join(in.path, n.name))
	}
	if s.Save == nil {
		return "", pathError(n, unix.Faccessat(in.fd, in.nameOf(n), unix.R_OK, 0))
	}
	// It may have become a link or a FIFO since it was looked at.
	fd, err := unix.Openat(in.fd, in.nameOf(n), unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", pathError(n, err)
	}
	file := os.NewFile(uintptr(fd), n.name)
	defer file.Close()
	return s.Save(io.LimitReader(file, s.FileBytes))
}

// asContent is the Content of a file that is not held.
func (s stamp) asContent() string { return fmt.Sprint("\x00", s.Inode, s.Size, s.Modified) }

// IsStill reports whether the file at path is one that was seen, and not held, in a state.
func IsStill(path string, seen State) bool {
	return seen.Lack != "" && seen.Content == stampAt(path).asContent()
}

func pathError(n *node, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: "open", Path: n.name, Err: err}
}
