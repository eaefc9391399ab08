// Package rulefile follows the owner's rules.toml. A save counts from the next
// call, and a broken one keeps the last good rules, also for the next host.
package rulefile

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/patchbay-host/patchbay/internal/base/stamp"
	"github.com/patchbay-host/patchbay/internal/catalogue/limits"
	"github.com/patchbay-host/patchbay/internal/guard/rules"
)

// The names of files in the home.
const (
	Name         = "rules.toml"
	lastGoodName = "rules.last-good.toml"
	// reportedName exists from when the owner is told of a mistake until the file is good again.
	reportedName = ".rules-reported"
)

// State is what the file comes to.
type State struct {
	// Rules are those that count. It may be nil.
	Rules *rules.Set
	// Mistake, if set, is why they are not those that the file has now.
	Mistake error
	source  []byte // of Rules
}

// Warning is "" for a file that is good or absent.
func (s State) Warning() string {
	switch {
	case s.Mistake == nil:
		return ""
	case s.Rules.Len() == 0:
		return fmt.Sprintf("none of the owner's rules count until this is mended: %v", s.Mistake)
	}
	return fmt.Sprintf("the owner's last good rules count until this is mended: %v", s.Mistake)
}

// Change is a new state, once it has been stored.
type Change struct {
	State
	// Broke holds once each time that the file goes from good to broken, whichever host sees it.
	Broke bool
	// Unstored is why the next host may not have these rules to fall back on.
	Unstored error
}

// File is the rules of one home. It is safe for concurrent use.
type File struct {
	path   string
	bounds *limits.Limits
	keeper *keeper

	mu    sync.Mutex
	state State
	// seen is the last reading that state takes into account.
	seen reading
}

// Open reads the rules of a home. OnChange is called in the background, for one change at a time.
func Open(home string, bounds *limits.Limits, onChange func(Change)) *File {
	f := &File{path: filepath.Join(home, Name), bounds: bounds, keeper: &keeper{home: home, onChange: onChange}}
	f.seen = read(f.path, bounds)
	f.state = f.seen.state(f.path, bounds)
	if f.state.Mistake != nil {
		lastGood := filepath.Join(home, lastGoodName)
		kept := read(lastGood, bounds).state(lastGood, bounds)
		f.state.Rules, f.state.source = kept.Rules, kept.source
	}
	f.keeper.keep(f.state)
	return f
}

// Check returns what a home's file comes to by itself, and changes nothing.
func Check(home string, bounds *limits.Limits) State {
	path := filepath.Join(home, Name)
	return read(path, bounds).state(path, bounds)
}

// Close waits until the last state has been stored.
func (f *File) Close() { f.keeper.close() }

// Current costs one system call while the file stays as it is. A nil File has no rules.
func (f *File) Current() State {
	if f == nil {
		return State{}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.seen.stamp.HoldsFor(f.path) {
		return f.state
	}
	now := read(f.path, f.bounds)
	if now.isEmpty() && !f.seen.isEmpty() {
		time.Sleep(stamp.SavePause)
		now = read(f.path, f.bounds)
	}
	if !bytes.Equal(now.content, f.seen.content) || now.failure != f.seen.failure {
		f.take(now.state(f.path, f.bounds))
	}
	f.seen = now
	return f.state
}

func (f *File) take(next State) {
	if next.Mistake != nil {
		next.Rules, next.source = f.state.Rules, f.state.source
	}
	f.state = next
	f.keeper.keep(next)
}

// state takes no caller's context, since every later call depends on the result.
func (r reading) state(path string, bounds *limits.Limits) State {
	if r.failure != "" {
		return State{Mistake: fmt.Errorf("%s: %s", path, r.failure)}
	}
	set, err := rules.Parse(context.Background(), r.content, bounds)
	if err != nil {
		return State{Mistake: rules.InFile(path, err)}
	}
	return State{Rules: set, source: r.content}
}
