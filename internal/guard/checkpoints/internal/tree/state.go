package tree

import (
	"encoding/binary"
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

// Kind is what a path is.
type Kind uint8

// The kinds. They are stored, so new ones go last.
const (
	Absent Kind = iota
	File
	Folder
	Link
	Other // a FIFO, socket or device
)

func (k Kind) String() string {
	return [...]string{"nothing", "file", "folder", "link", "special file"}[k]
}

// Cause is why something is not held. The empty one means that it is.
type Cause string

// The causes.
const (
	TooLarge   Cause = "too large"
	TooMuch    Cause = "past the size of a checkpoint"
	Unreadable Cause = "unreadable"
	Ignored    Cause = "ignored"
	Special    Cause = "not a regular file"
	Repository Cause = "a repository"
	Private    Cause = "patchbay's own"
	// Unlisted is for a folder that was only passed on the way to a named path.
	Unlisted Cause = "not named by the call"
)

// State is what is at a path.
type State struct {
	Kind Kind
	Mode uint32 // permissions, with the setuid, setgid and sticky bits
	Size int64
	// Content is the names of a file's chunks, or a link's target. For a file that
	// is not held, it is only something that changes with the file.
	Content string
	// Lack says why a file's bytes, or a folder's entries, are not held.
	Lack Cause
}

// Same reports whether nothing tells two states apart. A folder's entries have states of their own.
func (s State) Same(other State) bool {
	return s.Kind == other.Kind && s.Mode == other.Mode && s.Content == other.Content
}

// Chunks is the Content of a file that is held, and otherwise empty.
func (s State) Chunks() string {
	if s.Kind != File || s.Lack != "" {
		return ""
	}
	return s.Content
}

// stamp changes whenever a file does. The zero stamp is that of no file.
type stamp struct {
	Inode                   uint64
	Size, Modified, Changed int64
}

func stampOf(st *unix.Stat_t) stamp {
	return stamp{st.Ino, st.Size, st.Mtim.Nano(), st.Ctim.Nano()}
}

// ifSettled returns the zero stamp if s was taken so soon after a write that
// another write, in the same tick of the file system's clock, could leave it as it is.
func (s stamp) ifSettled(taken time.Time) stamp {
	tick := 50 * time.Millisecond
	if s.Changed%int64(10*time.Millisecond) == 0 { // as on FAT, exFAT and HFS+
		tick = 2 * time.Second
	}
	if taken.UnixNano()-s.Changed <= int64(tick) {
		return stamp{}
	}
	return s
}

func kindOf(st *unix.Stat_t) Kind {
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		return File
	case unix.S_IFDIR:
		return Folder
	case unix.S_IFLNK:
		return Link
	}
	return Other
}

func modeOf(st *unix.Stat_t) uint32 { return uint32(st.Mode) & 0o7777 } //nolint:unconvert // it has 16 bits on macOS

// Entry is a state, and the stamp by which it is known to hold still.
type Entry struct {
	State
	stamp stamp
}

// Encode returns the stored form of e.
func (e Entry) Encode() []byte {
	b := []byte{byte(e.Kind)}
	for _, n := range [...]int64{int64(e.Mode), e.Size, int64(e.stamp.Inode), e.stamp.Size, e.stamp.Modified, e.stamp.Changed, int64(len(e.Lack))} {
		b = binary.AppendVarint(b, n)
	}
	return append(append(b, e.Lack...), e.Content...)
}

// ErrDamaged is for stored bytes that are not what was written.
var ErrDamaged = errors.New("the store of checkpoints is damaged")

// Decode reads what Encode wrote.
func Decode(b []byte) (Entry, error) {
	if len(b) == 0 || Kind(b[0]) > Other {
		return Entry{}, ErrDamaged
	}
	kind, rest := Kind(b[0]), b[1:]
	var n [7]int64
	for i := range n {
		value, length := binary.Varint(rest)
		if length <= 0 {
			return Entry{}, ErrDamaged
		}
		n[i], rest = value, rest[length:]
	}
	if n[6] < 0 || n[6] > int64(len(rest)) {
		return Entry{}, ErrDamaged
	}
	state := State{Kind: kind, Mode: uint32(n[0]), Size: n[1], Lack: Cause(rest[:n[6]]), Content: string(rest[n[6]:])}
	return Entry{state, stamp{uint64(n[2]), n[3], n[4], n[5]}}, nil
}
