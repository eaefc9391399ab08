package board

import (
	"cmp"
	"context"
	"slices"

	"github.com/patchbay-host/patchbay/registry"
)

// Dongle is a receiver on a serial port. It has no screen, so its hello is the
// only place where the owner can learn how to join a board to its hotspot.
type Dongle struct {
	Port     string `json:"port"`
	Hotspot  string `json:"hotspot"`
	Password string `json:"password"`
}

// AddDongle shows a dongle to the owner, and to nobody else, until remove is
// called. It is not stored, logged or published.
func (r *Roster) AddDongle(d Dongle) (remove func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.dongles = append(r.dongles, &d)
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.dongles = slices.DeleteFunc(r.dongles, func(other *Dongle) bool { return other == &d })
	}
}

type dongleList struct {
	Dongles []*Dongle `json:"dongles"`
}

func (r *Roster) listDongles(context.Context, *registry.Call, registry.None) (dongleList, error) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	list := dongleList{append([]*Dongle{}, r.dongles...)}
	slices.SortFunc(list.Dongles, func(a, b *Dongle) int { return cmp.Compare(a.Port, b.Port) })
	return list, nil
}
