package daemon

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/patchbay-host/patchbay/internal/base/disk"
	"github.com/patchbay-host/patchbay/internal/base/socket"
	"github.com/patchbay-host/patchbay/internal/frontend/control"
	"github.com/patchbay-host/patchbay/internal/guard/rules/rulefile"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
)

const (
	// settlePause lets rm -r finish, which would fail on a folder that fills again.
	settlePause = 20 * time.Millisecond
	// mendRetry is the time between tries while something cannot be mended or watched.
	mendRetry = time.Second
)

// mender puts back what hooks need of the home, whenever that is deleted or
// replaced: the sockets, the mark of a required plugin, the script that masks, and the lock.
// As it watches the home, it also has a save of the owner's rules checked at once.
type mender struct {
	station   *station.Station
	listeners map[string]*socket.Listener // by path
	watcher   *fsnotify.Watcher           // nil while the system has none to give
}

// keepMended runs until the station closes. It aborts the station if the home is lost.
func keepMended(ctx context.Context, s *station.Station, listeners map[string]*socket.Listener, stop func()) {
	m := &mender{station: s, listeners: listeners}
	runUntilClosed(context.WithoutCancel(ctx), s, func(ctx context.Context) {
		if err := m.run(ctx); errors.Is(err, station.ErrHomeLost) {
			s.Abort(err)
			if stop != nil {
				stop()
			}
		}
		if m.watcher != nil {
			_ = m.watcher.Close()
		}
	})
}

func (m *mender) run(ctx context.Context) error {
	for ctx.Err() == nil {
		watchErr := m.watch() // first, so that no change goes unseen
		err := m.mend()
		if errors.Is(err, station.ErrHomeLost) {
			return err
		}
		if err == nil && watchErr != nil { // a folder may have been missing
			watchErr = m.watch()
			err = m.mend()
		}
		m.station.RefreshOwnerRules()
		m.warn("watch", "the home cannot be watched, so it is checked every second: ", watchErr)
		m.warn("mend", "the home cannot be mended: ", disk.Explain(err, m.station.Config.Home))
		m.awaitChange(ctx, err != nil || watchErr != nil || m.usesSpare())
	}
	return ctx.Err()
}

// watch may be repeated. That moves a watch to whatever folder now has the name.
func (m *mender) watch() (err error) {
	if m.watcher == nil {
		m.watcher, err = fsnotify.NewWatcher()
	}
	if err != nil {
		return err
	}
	home := m.station.Config.Home
	return errors.Join(m.watcher.Add(home), m.watcher.Add(filepath.Dir(control.ClientSocket(home))))
}

func (m *mender) mend() error {
	failure := m.station.MendHome()
	if errors.Is(failure, station.ErrHomeLost) {
		return failure
	}
	for path, listener := range m.listeners {
		mended, err := listener.Mend()
		if mended {
			m.station.Registry.Log.Info("made a socket anew", "path", listener.Addr().String())
		}
		warnOfSpare(m.station, path, listener)
		failure = errors.Join(failure, err)
	}
	return failure
}

func (m *mender) warn(subject, preface string, err error) {
	warning := ""
	if err != nil {
		warning = preface + err.Error()
	}
	m.station.SetWarning(subject, warning)
}

func (m *mender) usesSpare() bool {
	for _, listener := range m.listeners {
		if listener.Spare() != "" {
			return true
		}
	}
	return false
}

// awaitChange returns shortly after a name in the home has changed, or when a retry is due.
func (m *mender) awaitChange(ctx context.Context, retry bool) {
	var due <-chan time.Time
	if retry {
		due = time.After(mendRetry)
	}
	var events <-chan fsnotify.Event
	var overflows <-chan error
	if m.watcher != nil {
		events, overflows = m.watcher.Events, m.watcher.Errors
	}
	for settling := false; ; {
		select {
		case event := <-events:
			if !settling && (event.Op != fsnotify.Write || filepath.Base(event.Name) == rulefile.Name) {
				settling, due = true, time.After(settlePause)
			}
		case err := <-overflows:
			m.station.Registry.Log.Debug("changes to the home may have gone unseen", "error", err)
			return
		case <-due:
			return
		case <-ctx.Done():
			return
		}
	}
}
