package install

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/catalogue/settings"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
)

type pluginID struct{ ID string }

func (m *Manager) delete(ctx context.Context, call *registry.Call, in pluginID) (out client.PluginsDeleteOutput, err error) {
	deletable := func(rs records) error {
		r, err := m.managed(rs, in.ID)
		if err != nil {
			return err
		}
		return cmp.Or(refuseDeveloped(r), refuseUnlessOwner(call.Caller, r, "delete"))
	}
	// Before anything is interrupted, and again when it is recorded.
	if err := deletable(m.current()); err != nil {
		return out, err
	}
	m.cancelReplacements(in.ID)
	_, err = m.manage(ctx, task{what: "delete", ids: []string{in.ID}, stops: true, brief: true}, func(ctx context.Context, gone record) error {
		recorded, err := m.apply(ctx, update{removed: records{gone}, edit: func(next records) (records, error) {
			if err := deletable(next); err != nil {
				return nil, err
			}
			m.cancelReplacements(in.ID) // one may have begun meanwhile
			return next.except(records{gone}), nil
		}})
		if err != nil {
			return err
		}
		out = client.PluginsDeleteOutput{Deleted: true, PluginID: gone.ID}
		for _, folder := range slices.Backward(gone.folders()) {
			out.Trash = m.trash(recorded, folder)
		}
		m.emptyOldTrash(ctx)
		m.registry.Log.Info("deleted a plugin", "plugin", gone.ID)
		return nil
	})
	return out, err
}

// managed returns the record of a plugin that the owner can change.
func (m *Manager) managed(rs records, id string) (*record, error) {
	if m.unmanaged(rs).find(id) != nil {
		return nil, abi.Errorf(abi.OperationUnavailable, "plugin %s is not installed: the program that runs this host loaded it", id)
	}
	return rs.get(id)
}

// manage is hold for a task with one plugin, which it describes afterwards.
func (m *Manager) manage(ctx context.Context, t task, work func(context.Context, record) error) (Plugin, error) {
	err := m.hold(ctx, t, func(ctx context.Context) error {
		r, err := m.managed(m.current(), t.ids[0])
		if err != nil {
			return err
		}
		return work(ctx, *r)
	})
	return m.outcome(t.ids[0], err)
}

// outcome describes a plugin after a change, unless that failed or deleted it.
func (m *Manager) outcome(id string, err error) (Plugin, error) {
	if r := m.current().find(id); r != nil && err == nil {
		p := m.describe(r)
		p.Unstored = m.unstored()
		return p, nil
	}
	return Plugin{}, err
}

// launch runs a plugin as do leaves its record, and saves that.
func (m *Manager) launch(ctx context.Context, r record, do func(*record)) error {
	wasEnabled := r.Enabled
	do(&r)
	packages, err := m.prepare(ctx, &r)
	if err != nil {
		return invalid(err)
	}
	defer closeAll(packages)
	_, err = m.apply(ctx, update{edit: editing(r.ID, do), packages: packages, starting: []string{r.ID}, isSwitch: r.Enabled != wasEnabled})
	return err
}

func (m *Manager) enable(ctx context.Context, _ *registry.Call, in pluginID) (Plugin, error) {
	return m.manage(ctx, task{what: "enable", ids: []string{in.ID}}, func(ctx context.Context, r record) error {
		if m.isRunning(r.ID) {
			return nil
		}
		failure := m.launch(ctx, r, func(r *record) { r.Enabled = true })
		if !missedBudget(failure) {
			return failure
		}
		err := m.saveSwitch(ctx, editing(r.ID, func(r *record) {
			r.Enabled = true
			m.noteStart(r, failure, nil)
		}))
		return cmp.Or[error](err, abi.Errorf(abi.InvalidInput, "plugin %s is enabled, but does not run yet: %s", r.ID, m.current().find(r.ID).failure))
	})
}

func (m *Manager) disable(ctx context.Context, _ *registry.Call, in pluginID) (Plugin, error) {
	if _, err := m.managed(m.current(), in.ID); err != nil { // before anything is interrupted
		return Plugin{}, err
	}
	return m.manage(ctx, task{what: "disable", ids: []string{in.ID}, stops: true, brief: true}, func(ctx context.Context, r record) error {
		err := m.saveSwitch(ctx, editing(r.ID, func(r *record) {
			r.Enabled = false
			r.forgetFailure()
		}))
		if err == nil {
			m.unload(r.ID)
		}
		return err
	})
}

// replace is manage for a change to a plugin's version or grants, which no install's question may span.
func (m *Manager) replace(ctx context.Context, t task, work func(context.Context, record) error) (Plugin, error) {
	replacement, err := m.claimReplacement(ctx, t)
	if err != nil {
		return Plugin{}, err
	}
	defer m.replacing.leave(replacement)
	return m.manage(replacement.ctx, t, work)
}

func (m *Manager) rollback(ctx context.Context, _ *registry.Call, in struct{ ID, Digest string }) (Plugin, error) {
	return m.replace(ctx, task{what: "rollback", ids: []string{in.ID}}, func(ctx context.Context, r record) error {
		switch {
		case r.Previous == nil:
			return abi.Errorf(abi.InvalidInput, "plugin %s has no earlier version", r.ID)
		case in.Digest != "" && in.Digest != r.Current.Digest: // a second rollback would undo the first
			return abi.Errorf(abi.InvalidInput, "plugin %s has changed meanwhile, and is now %s, so it was not rolled back", r.ID, r.Current.Manifest.Version)
		}
		if err := m.refuseSigner(ctx, r.Previous.Signer, r.ID); err != nil {
			return err
		}
		err := m.launch(ctx, r, func(r *record) {
			r.Current, r.Previous = r.Previous.withholding(r.Current.Withheld), r.Current
		})
		if err == nil {
			m.forgetAcceptedSigners(r.ID)
		}
		return err
	})
}

func (m *Manager) order(ctx context.Context, _ *registry.Call, in struct{ IDs []string }) (List, error) {
	rank := func(r record) int {
		if at := slices.IndexFunc(in.IDs, func(id string) bool { return strings.EqualFold(id, r.ID) }); at >= 0 {
			return at
		}
		return len(in.IDs)
	}
	err := m.save(ctx, nil, func(next records) (records, error) {
		for _, id := range in.IDs {
			if _, err := append(m.unmanaged(next), next...).get(id); err != nil {
				return nil, err
			}
		}
		slices.SortStableFunc(next, func(a, b record) int { return rank(a) - rank(b) })
		return next, nil
	})
	if err == nil {
		m.config.Loader.Order(in.IDs) // which may name unmanaged plugins too
	}
	return List{m.Plugins()}, err
}

func (m *Manager) set(ctx context.Context, _ *registry.Call, in client.PluginsSetInput) (Plugin, error) {
	if r := m.unmanaged(m.current()).find(in.ID); r != nil {
		if err := m.configure(r, in.Settings); err != nil {
			return Plugin{}, err
		}
		return m.describe(r), nil
	}
	return m.manage(ctx, task{what: "set", ids: []string{in.ID}}, func(ctx context.Context, r record) error {
		before := r.declaredSettings()
		if err := m.configure(&r, in.Settings); err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		// The plugin has them by now, so they are saved without the caller too.
		err := m.save(context.Background(), nil, editing(r.ID, func(saved *record) { saved.Settings, saved.Secrets = r.Settings, r.Secrets }))
		if err != nil && m.isRunning(r.ID) {
			err = errors.Join(err, m.config.Loader.SetSettings(r.ID, before))
		}
		return err
	})
}

// configure changes r's settings, and those of its plugin if that runs.
func (m *Manager) configure(r *record, changes map[string]string) error {
	// Patterns are the loader's to check.
	validator := settings.Validator{Limits: m.registry.Limits, Kept: r.declaredSettings()}
	for key, typed := range changes {
		value, err := validator.Check(r.Current.Manifest, key, typed)
		if err != nil {
			return err
		}
		r.setSetting(key, value)
	}
	if !m.isRunning(r.ID) { // only the changes, so that bad values can be mended one at a time
		return m.config.Loader.CheckSettings(r.Current.Manifest, changes, validator.Kept)
	}
	return m.config.Loader.SetSettings(r.ID, r.declaredSettings())
}
