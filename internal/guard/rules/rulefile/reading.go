package rulefile

import (
	"cmp"
	"errors"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/patchbay-host/patchbay/internal/catalogue/limits"
)

// coarsestTick is that of any disk's times. Two saves within it may have the same stamp.
const coarsestTick = 2 * time.Second

// stamp changes when a file does. That of an absent file is the zero value.
type stamp struct {
	inode uint64
	size  int64
	// changed, unlike modified, cannot be set back, as cp -p would.
	modified, changed unix.Timespec
}

// stampOf follows a link. One that leads nowhere is an error, and not an absent file.
func stampOf(path string) (stamp, error) {
	var info unix.Stat_t
	err := unix.Lstat(path, &info)
	if errors.Is(err, unix.ENOENT) {
		return stamp{}, nil
	}
	if err == nil && info.Mode&unix.S_IFMT == unix.S_IFLNK {
		err = unix.Stat(path, &info)
	}
	switch {
	case errors.Is(err, unix.ENOENT):
		return stamp{}, errors.New("it is a link to a file that is not there; mend the link, or delete it")
	case err != nil:
		return stamp{}, err
	case info.Mode&unix.S_IFMT != unix.S_IFREG:
		return stamp{}, errors.New("this is not a regular file")
	}
	return stamp{info.Ino, info.Size, info.Mtim, info.Ctim}, nil
}

// reading is a file at one moment.
type reading struct {
	content []byte
	failure string
	stamp   stamp
	// isSettled means that any later save gives another stamp.
	isSettled bool
}

func read(path string, bounds *limits.Limits) reading {
	began := time.Now() // the disk's clock, whichever the host has
	s, err := stampOf(path)
	var content []byte
	if err == nil && s != (stamp{}) {
		content, err = readAtMost(path, bounds.RulesBytes+1) // so that parsing refuses a larger one
	}
	if errors.Is(err, os.ErrNotExist) { // it went meanwhile
		return reading{}
	}
	if err != nil {
		return reading{failure: cmp.Or(errors.Unwrap(err), err).Error()}
	}
	return reading{content: content, stamp: s, isSettled: began.Sub(time.Unix(s.changed.Unix())) > coarsestTick}
}

func readAtMost(path string, limit int) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0) // it may have become a named pipe
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, int64(limit)))
}

func (r reading) holdsFor(path string) bool {
	now, err := stampOf(path)
	return r.isSettled && err == nil && now == r.stamp
}

func (r reading) isEmpty() bool { return len(r.content) == 0 && r.failure == "" }
