package rulefile

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/patchbay-host/patchbay/internal/base/atomicfile"
)

// keeper stores what the next host needs, in the background, since no hook waits for the disk.
type keeper struct {
	home     string
	onChange func(Change)
	working  sync.WaitGroup

	mu sync.Mutex
	// waiting is the latest state that has yet to be stored.
	waiting           *State
	isWorking, closed bool

	// wasBroken belongs to whoever is working. It serves if the disk takes no mark.
	wasBroken bool
}

func (k *keeper) keep(s State) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.waiting = &s
	if !k.isWorking && !k.closed {
		k.isWorking = true
		k.working.Go(k.work)
	}
}

func (k *keeper) close() {
	k.mu.Lock()
	k.closed = true
	k.mu.Unlock()
	k.working.Wait()
}

func (k *keeper) work() {
	for s := k.next(); s != nil; s = k.next() {
		k.onChange(Change{State: *s, Broke: k.markBroken(s.Mistake != nil), Unstored: k.storeLastGood(*s)})
	}
}

func (k *keeper) next() (s *State) {
	k.mu.Lock()
	defer k.mu.Unlock()
	s, k.waiting = k.waiting, nil
	k.isWorking = s != nil
	return s
}

// markBroken ignores the disk's failures, which cost at most one alert more or less.
func (k *keeper) markBroken(isBroken bool) (isNews bool) {
	mark, wasBroken := filepath.Join(k.home, reportedName), k.wasBroken
	k.wasBroken = isBroken
	if !isBroken {
		_ = os.Remove(mark)
		return false
	}
	file, err := os.OpenFile(mark, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		_ = file.Close()
	}
	return !wasBroken && !errors.Is(err, os.ErrExist)
}

func (k *keeper) storeLastGood(s State) error {
	path := filepath.Join(k.home, lastGoodName)
	stored, err := os.ReadFile(path)
	switch {
	case s.Rules.Len() > 0 && bytes.Equal(stored, s.source):
		return nil
	case s.Rules.Len() > 0:
		atomicfile.RemoveDrafts(path)
		return atomicfile.Write(path, s.source, 0o600)
	case s.Mistake == nil && !errors.Is(err, os.ErrNotExist):
		return os.Remove(path)
	}
	return nil
}
