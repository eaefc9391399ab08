package install

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
)

// reached marks the steps between which a crash must do no harm. Tests end the
// process there.
var reached = func(step string) {}

// restoreAll compiles side by side, so that a slow plugin keeps no other waiting.
func (m *Manager) restoreAll(ctx context.Context, stored records) {
	compilers := make(chan struct{}, runtime.GOMAXPROCS(0))
	for _, r := range stored.active() {
		if !r.Enabled {
			continue
		}
		done := m.registry.Busy()
		m.restoring.Go(func() {
			defer done()
			compilers <- struct{}{}
			packages, err := m.prepare(ctx, &r)
			<-compilers
			defer closeAll(packages)
			_ = m.change(ctx, func(next records) error { // it fails only once the host is closing
				// The owner may have decided otherwise in the meantime.
				if now := next.find(r.ID); now != nil && now.Current == r.Current && now.Enabled && !m.isRunning(r.ID) {
					if err == nil {
						err = m.start(now, packages)
					}
					m.noteFailure(now, err)
					m.show(next)
				}
				return nil
			})
		})
	}
}

// running returns the zero value for a plugin that is not.
func (m *Manager) running(id string) Running {
	for _, p := range m.config.Loader.Running() {
		if strings.EqualFold(p.Manifest.ID, id) {
			return p
		}
	}
	return Running{}
}

func (m *Manager) isRunning(id string) bool { return m.running(id).Manifest != nil }

// unmanaged makes up records for the plugins that an embedder or a rehearsal
// has started by itself. They are never stored.
func (m *Manager) unmanaged(managed records) (others records) {
	for _, p := range m.config.Loader.Running() {
		if managed.find(p.Manifest.ID) != nil {
			continue
		}
		r := record{ID: p.Manifest.ID, Development: true, Enabled: true, Settings: map[string]string{}}
		r.Current = &version{Origin: p.Principal.Source, Manifest: p.Manifest, Granted: p.Principal.Held("")}
		for _, s := range p.Manifest.Settings {
			if value := p.Settings[s.Key]; value != s.Default {
				r.Settings[s.Key] = value
			}
		}
		others = append(others, r)
	}
	return others
}

func (m *Manager) noteFailure(r *record, err error) {
	if r.failure = ""; err != nil {
		r.failure = abi.AsError(err).Message
		m.registry.Log.Error("a plugin did not load", "plugin", r.ID, "error", r.failure)
	}
}

// prepare compiles a record's current version.
func (m *Manager) prepare(ctx context.Context, r *record) ([]Package, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if r.Development {
		return m.prepareFolder(ctx, r.Current.Origin)
	}
	files, err := m.approvedFiles(r.Current)
	if err != nil {
		return nil, err
	}
	return m.config.Loader.Prepare(ctx, files.MapFS)
}

// start runs r, which is among packages, with no more than it was granted.
func (m *Manager) start(r *record, packages []Package) error {
	at := slices.IndexFunc(packages, func(p Package) bool { return strings.EqualFold(p.Manifest.ID, r.ID) })
	if at < 0 {
		return fmt.Errorf("the package no longer holds plugin %s", r.ID)
	}
	withheld := slices.Clone(r.Current.Withheld) // which a wider grant of this version must not undo
	for _, c := range m.catalogue.Capabilities(packages[at].Manifest) {
		if !slices.Contains(r.Current.Granted, c.Grant) {
			withheld = append(withheld, c.Grant)
		}
	}
	return packages[at].Start(r.Source, withheld, r.declaredSettings())
}

// reinstate makes what runs under id agree with rs again.
func (m *Manager) reinstate(ctx context.Context, rs records, id string) {
	if r := rs.find(id); r != nil && r.Enabled {
		packages, err := m.prepare(ctx, r)
		if err == nil {
			defer closeAll(packages)
			err = m.start(r, packages)
		}
		if m.noteFailure(r, err); err == nil {
			return
		}
	}
	_ = m.config.Loader.Unload(id) // it fails only if the plugin is not running
}

// update is a change to what runs, which happens whole or not at all.
type update struct {
	next records
	// packages are the new code, of which starting names the plugins to run.
	packages []Package
	starting []string
	// removed lose all that they had.
	removed records
}

// apply starts the new code before it records anything, so that code which
// cannot start replaces nothing. The caller holds m.changing.
func (m *Manager) apply(u update) error {
	before := slices.Clone(m.current())
	var touched []string
	undo := func(cause error) error {
		for _, id := range touched {
			m.reinstate(context.Background(), before, id)
		}
		m.show(before)
		return cause
	}
	// A removed plugin stops first, or it could store something after the erasure.
	for _, r := range u.removed {
		touched = append(touched, r.ID)
		_ = m.config.Loader.Unload(r.ID) // it fails only if the plugin is not running
	}
	for _, id := range u.starting {
		r := u.next.find(id)
		if r.failure = ""; !r.Enabled {
			continue
		}
		if err := m.start(r, u.packages); err != nil {
			return undo(invalid(fmt.Errorf("plugin %s did not start: %w", id, err)))
		}
		touched = append(touched, id)
	}
	reached("started")
	if err := m.write(u.next, u.removed); err != nil {
		return undo(err)
	}
	reached("recorded")
	m.show(u.next)
	for _, r := range u.removed {
		m.registry.Publish(topics.NewEvent(topics.PluginDeleted{Key: r.principal().Key()}))
	}
	return nil
}

// invalid blames the package for a failure that has no code yet.
func invalid(err error) error {
	if _, coded := errors.AsType[*abi.Error](err); coded || abi.CodeOf(err) != abi.ProviderFailed {
		return err
	}
	return abi.Errorf(abi.InvalidInput, "%v", err)
}
