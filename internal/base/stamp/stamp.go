// Package stamp tells, in one system call, whether a file is still as it was.
package stamp

import (
	"time"

	"golang.org/x/sys/unix"
)

// coarsestTick is that of any disk's times. Two saves within it may look the same.
const coarsestTick = 2 * time.Second

// SavePause outlasts the moment at which an editor has moved a file away, or emptied it.
const SavePause = 50 * time.Millisecond

// Stamp is a file at one moment, or its absence. The zero value holds for nothing.
type Stamp struct {
	facts facts
	// isSettled means that any later save gives other facts.
	isSettled bool
}

type facts struct {
	isLink  bool
	failure error
	inode   uint64
	size    int64
	// changed, unlike modified, cannot be set back, as cp -p would.
	modified, changed unix.Timespec
}

// Take follows a link. Call it before reading the file. Now is by the disk's clock, whichever the host has.
func Take(path string, now time.Time) Stamp {
	f := factsOf(path)
	return Stamp{f, now.Sub(time.Unix(f.changed.Unix())) > coarsestTick}
}

// HoldsFor reports whether the file has surely not changed.
func (s Stamp) HoldsFor(path string) bool { return s.isSettled && factsOf(path) == s.facts }

func factsOf(path string) facts {
	var info unix.Stat_t
	err := unix.Lstat(path, &info)
	isLink := err == nil && info.Mode&unix.S_IFMT == unix.S_IFLNK
	if isLink {
		err = unix.Stat(path, &info)
	}
	return facts{isLink, err, info.Ino, info.Size, info.Mtim, info.Ctim}
}
