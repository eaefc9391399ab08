package install

import (
	"context"
	"slices"
)

// A grant that the owner withholds ends at once, whatever becomes of the new
// version that they were asked about.

// withholding returns v without those grants, or any wider one that includes one.
func (v *version) withholding(grants []string) *version {
	narrowed := *v
	for _, held := range v.Granted {
		if slices.ContainsFunc(grants, func(withheld string) bool { return includes(held, withheld) }) {
			narrowed.Withheld = union(narrowed.Withheld, []string{held})
		}
	}
	narrowed.Withheld = union(narrowed.Withheld, grants)
	narrowed.Granted = without(v.Granted, narrowed.Withheld)
	return &narrowed
}

// holders returns those of ids that come from source and hold one of the grants.
func (rs records) holders(source string, ids, grants []string) (holders []string) {
	for _, id := range ids {
		r := rs.find(id)
		if r != nil && r.Source == source && len(r.Current.withholding(grants).Granted) < len(r.Current.Granted) {
			holders = append(holders, id)
		}
	}
	return holders
}

// revoke stops the plugins that hold one of the grants, and records that they
// have lost it. The caller holds the plugins.
func (m *Manager) revoke(source string, ids, grants []string) error {
	holders := m.current().holders(source, ids, grants)
	if len(holders) == 0 {
		return nil
	}
	m.unload(holders...)
	defer m.refresh(holders)
	// Nothing interrupts this, or the grant would be back at the next start.
	return m.save(context.Background(), nil, func(next records) (records, error) {
		for _, id := range holders {
			r := next.find(id)
			r.Current = r.Current.withholding(grants)
			r.forgetFailure()
		}
		return next, nil
	})
}
