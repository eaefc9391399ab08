package rulefile

import (
	"cmp"
	"errors"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/patchbay-host/patchbay/internal/base/stamp"
	"github.com/patchbay-host/patchbay/internal/catalogue/limits"
)

// reading is a file at one moment.
type reading struct {
	content []byte
	failure string
	stamp   stamp.Stamp
}

func read(path string, bounds *limits.Limits) reading {
	r := reading{stamp: stamp.Take(path, time.Now())}
	err := checkKind(path)
	if err == nil {
		r.content, err = readAtMost(path, bounds.RulesBytes+1) // so that parsing refuses a larger one
	}
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return reading{failure: cmp.Or(errors.Unwrap(err), err).Error()}
	}
	return r
}

// checkKind follows a link. One that leads nowhere is a failure, and not an absent file.
func checkKind(path string) error {
	info, err := os.Stat(path)
	_, linkErr := os.Readlink(path)
	switch {
	case errors.Is(err, os.ErrNotExist) && linkErr == nil:
		return errors.New("it is a link to a file that is not there; mend the link, or delete it")
	case err == nil && !info.Mode().IsRegular():
		return errors.New("this is not a regular file")
	}
	return err
}

func readAtMost(path string, limit int) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0) // it may have become a named pipe
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, int64(limit)))
}

func (r reading) isEmpty() bool { return len(r.content) == 0 && r.failure == "" }
