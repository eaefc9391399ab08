package install

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/base/store"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

// record is what the owner has decided about one plugin from one source.
type record struct {
	ID, Source                     string
	Development, Enabled, Required bool
	// Settings go to the database, and Secrets never do. Both are replaced, not changed.
	Settings, Secrets map[string]string
	// Current is nil for a folder that nobody is developing now.
	Current, Previous *version

	failure string // why it did not start
	retry   *retry // the next try, if one is planned
}

// version is a plugin as it was approved. Its JSON is stored, and it never changes.
type version struct {
	Origin      string `json:"origin"`
	Tag         string `json:"tag,omitempty"`
	Folder      string `json:"folder"`
	Digest      string `json:"digest"`
	InstalledAt string `json:"installedAt"`
	// Signer is the fingerprint of the key that signed its files, if one did.
	Signer string `json:"signer,omitempty"`
	// Since is when its first version was installed. Whatever is older under its id is a namesake's.
	Since    string              `json:"since,omitempty"`
	Manifest *manifests.Manifest `json:"manifest"`
	// Granted is all that it gets, whatever a later host reads into its manifest.
	Granted []string `json:"granted"`
	// Withheld is what the owner refused, to this version or an earlier one.
	Withheld []string `json:"withheld"`
}

// records are in turn order.
type records []record

// find returns the record that answers to id. A folder under development
// stands in front of an installed plugin.
func (rs records) find(id string) (found *record) {
	for i, r := range rs {
		if r.Current != nil && strings.EqualFold(r.ID, id) && (found == nil || r.Development) {
			found = &rs[i]
		}
	}
	return found
}

func (rs records) get(id string) (*record, error) {
	if r := rs.find(id); r != nil {
		return r, nil
	}
	return nil, registry.NotFound("installed plugin", id).Next("%s", text.Suggest(id, rs.active().ids()))
}

// active returns the records that find can return.
func (rs records) active() (active records) {
	for i, r := range rs {
		if rs.find(r.ID) == &rs[i] {
			active = append(active, r)
		}
	}
	return active
}

func (rs records) ids() (ids []string) {
	for _, r := range rs {
		ids = append(ids, r.ID)
	}
	return ids
}

// except leaves out the records of gone.
func (rs records) except(gone records) records {
	return slices.DeleteFunc(rs, func(r record) bool {
		return slices.ContainsFunc(gone, func(other record) bool { return other.Current == r.Current })
	})
}

func (rs records) usesFolder(folder string) bool {
	return slices.ContainsFunc(rs, func(r record) bool { return slices.Contains(r.folders(), folder) })
}

func (r *record) folders() (folders []string) {
	for _, v := range []*version{r.Current, r.Previous} {
		if v != nil && !r.Development {
			folders = append(folders, v.Folder)
		}
	}
	return folders
}

func (r *record) principal() *registry.Principal { return registry.NewPlugin(r.ID, r.Source, nil, nil) }

// declaredSettings leaves out those of other versions, which are kept for a rollback.
func (r *record) declaredSettings() map[string]string {
	declared := map[string]string{}
	for _, s := range r.Current.Manifest.Settings {
		if value, ok := r.setting(s); ok {
			declared[s.Key] = value
		}
	}
	return declared
}

func (m *Manager) read(ctx context.Context) (records, error) {
	type row struct {
		record
		settings, current, previous []byte
	}
	rows, err := store.List(ctx, m.config.Store, func(r *row) []any {
		return []any{&r.ID, &r.Source, &r.Development, &r.Enabled, &r.Required, &r.settings, &r.current, &r.previous}
	}, "SELECT id, source, development, enabled, required, settings, current, previous FROM plugins ORDER BY position")
	all := make(records, len(rows))
	for i, r := range rows {
		if err := errors.Join(json.Unmarshal(r.settings, &r.Settings), json.Unmarshal(r.current, &r.Current), json.Unmarshal(r.previous, &r.Previous)); err != nil {
			return nil, fmt.Errorf("the record of plugin %s: %w", r.ID, err)
		}
		all[i] = r.record
	}
	return all, err
}

// write replaces the stored records and erases what the removed plugins have
// stored, in one transaction.
func (m *Manager) write(next, removed records) error {
	// First, so that no crash leaves a required plugin without its mark.
	if m.anyRequired(next) {
		if err := m.markRequired(true); err != nil {
			return err
		}
	}
	return m.config.Store.Do(context.Background(), m.writing(next, removed))
}

func (m *Manager) writing(next, removed records) func(*store.Tx) error {
	return func(tx *store.Tx) error {
		if err := tx.Exec("DELETE FROM plugins"); err != nil {
			return err
		}
		for position, r := range next {
			if r.Development {
				r.Current = nil
			}
			err := tx.Exec(`INSERT INTO plugins (position, id, source, development, enabled, required, settings, current, previous)
				VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`, position, r.ID, r.Source, r.Development, r.Enabled, r.Required,
				string(registry.MustEncode(r.Settings)), string(registry.MustEncode(r.Current)), string(registry.MustEncode(r.Previous)))
			if err != nil {
				return err
			}
		}
		for _, r := range removed {
			if err := m.putInTrash(tx, r); err != nil {
				return err
			}
			if err := m.config.Erase(tx, r.principal()); err != nil {
				return err
			}
		}
		return nil
	}
}
