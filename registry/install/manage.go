package install

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/catalogue/settings"
	"github.com/patchbay-host/patchbay/registry"
)

type pluginID struct{ ID string }

// Removed is the output of plugins.delete.
type Removed struct {
	Deleted  bool   `json:"deleted"`
	PluginID string `json:"pluginID"`
	// Trash is empty while another plugin of its package needs the files.
	Trash string `json:"trash"`
}

func (m *Manager) delete(ctx context.Context, call *registry.Call, in pluginID) (out Removed, err error) {
	endTurn, err := m.takeTurn(ctx, "delete", false)
	if err != nil {
		return out, err
	}
	defer endTurn()
	_, err = m.edit(ctx, in.ID, func(next records, r *record) error {
		if err := cmp.Or(refuseDeveloped(r), refuseUnlessOwner(call.Caller, r, "delete")); err != nil {
			return err
		}
		gone := *r
		next = slices.DeleteFunc(next, func(other record) bool { return other.Current == gone.Current })
		if err := m.apply(update{next: next, removed: records{gone}}); err != nil {
			return err
		}
		out = Removed{Deleted: true, PluginID: gone.ID}
		for _, folder := range slices.Backward(gone.folders()) {
			out.Trash = m.trash(next, folder)
		}
		m.registry.Log.Info("deleted a plugin", "plugin", gone.ID)
		return nil
	})
	return out, err
}

// edit is change for one plugin, which it describes afterwards.
func (m *Manager) edit(ctx context.Context, id string, work func(records, *record) error) (view Plugin, err error) {
	err = m.change(ctx, func(next records) error {
		if m.unmanaged(next).find(id) != nil {
			return abi.Errorf(abi.OperationUnavailable, "plugin %s is not installed: the program that runs this host loaded it", id)
		}
		r, err := next.get(id)
		if err != nil {
			return err
		}
		if err := work(next, r); err != nil {
			return err
		}
		if r := m.current().find(id); r != nil {
			view = m.describe(r)
		}
		return nil
	})
	return view, err
}

// launch runs r's current version, and records next.
func (m *Manager) launch(ctx context.Context, next records, r *record) error {
	packages, err := m.prepare(ctx, r)
	if err != nil {
		return invalid(err)
	}
	defer closeAll(packages)
	return m.apply(update{next: next, packages: packages, starting: []string{r.ID}})
}

func (m *Manager) enable(ctx context.Context, _ *registry.Call, in pluginID) (Plugin, error) {
	return m.edit(ctx, in.ID, func(next records, r *record) error {
		if m.isRunning(r.ID) {
			return nil
		}
		r.Enabled = true
		return m.launch(ctx, next, r)
	})
}

func (m *Manager) disable(ctx context.Context, _ *registry.Call, in pluginID) (Plugin, error) {
	return m.edit(ctx, in.ID, func(next records, r *record) error {
		r.Enabled = false
		if err := m.write(next, nil); err != nil {
			return err
		}
		_ = m.config.Loader.Unload(r.ID) // it fails only if the plugin is not running
		m.show(next)
		return nil
	})
}

func (m *Manager) rollback(ctx context.Context, _ *registry.Call, in pluginID) (Plugin, error) {
	endTurn, err := m.takeTurn(ctx, "rollback", false)
	if err != nil {
		return Plugin{}, err
	}
	defer endTurn()
	return m.edit(ctx, in.ID, func(next records, r *record) error {
		if r.Previous == nil {
			return abi.Errorf(abi.InvalidInput, "plugin %s has no earlier version", r.ID)
		}
		restored := *r.Previous
		for _, grant := range restored.Granted {
			if slices.ContainsFunc(r.Current.Withheld, func(withheld string) bool { return includes(grant, withheld) }) {
				restored.Withheld = union(restored.Withheld, []string{grant})
			}
		}
		restored.Withheld = union(restored.Withheld, r.Current.Withheld)
		restored.Granted = without(restored.Granted, restored.Withheld)
		r.Current, r.Previous = &restored, r.Current
		return m.launch(ctx, next, r)
	})
}

func (m *Manager) order(ctx context.Context, _ *registry.Call, in struct{ IDs []string }) (List, error) {
	rank := func(r record) int {
		if at := slices.IndexFunc(in.IDs, func(id string) bool { return strings.EqualFold(id, r.ID) }); at >= 0 {
			return at
		}
		return len(in.IDs)
	}
	err := m.change(ctx, func(next records) error {
		for _, id := range in.IDs {
			if _, err := append(m.unmanaged(next), next...).get(id); err != nil {
				return err
			}
		}
		slices.SortStableFunc(next, func(a, b record) int { return rank(a) - rank(b) })
		if err := m.apply(update{next: next}); err != nil {
			return err
		}
		m.config.Loader.Order(in.IDs) // which may name unmanaged plugins too
		return nil
	})
	return List{m.Plugins()}, err
}

type settingsInput struct {
	ID       string
	Settings map[string]string
}

func (m *Manager) set(ctx context.Context, _ *registry.Call, in settingsInput) (Plugin, error) {
	if r := m.unmanaged(m.current()).find(in.ID); r != nil {
		err := m.configure(r, in.Settings)
		return m.describe(r), err
	}
	return m.edit(ctx, in.ID, func(next records, r *record) error {
		before := r.declaredSettings()
		if err := m.configure(r, in.Settings); err != nil {
			return err
		}
		err := m.apply(update{next: next})
		if err != nil && m.isRunning(r.ID) {
			err = errors.Join(err, m.config.Loader.SetSettings(r.ID, before))
		}
		return err
	})
}

// configure changes r's settings, and those of its plugin if that runs.
func (m *Manager) configure(r *record, changes map[string]string) error {
	// Patterns are the loader's to check, now or when the plugin next starts.
	validator := settings.Validator{Limits: m.registry.Limits}
	merged := map[string]string{}
	maps.Copy(merged, r.Settings)
	for key, value := range changes {
		if err := validator.Check(r.Current.Manifest, key, value); err != nil {
			return err
		}
		merged[key] = value
		if value == "" {
			delete(merged, key)
		}
	}
	r.Settings = merged
	if !m.isRunning(r.ID) {
		return nil
	}
	return m.config.Loader.SetSettings(r.ID, r.declaredSettings())
}
