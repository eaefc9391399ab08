package registry

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/manifests"
)

// Target is an app on a device. The zero Target is the desktop: the host
// itself, and the plugins that it runs.
type Target struct{ Device, App string }

// TargetInfo is a target with the names that people know it by.
type TargetInfo struct {
	Target
	DeviceName, AppName string
}

// Offer is a plugin as callers see it. It does not change once made.
type Offer struct {
	ID, Name, Version, Description string
	Operations                     []*Operation
	// Unavailable says why the plugin cannot answer now, or "". It may be nil.
	Unavailable func() string
}

// UnavailableReason is "" while the plugin can answer.
func (o *Offer) UnavailableReason() string {
	if o.Unavailable == nil {
		return ""
	}
	return o.Unavailable()
}

// Operation returns one of the plugin's operations.
func (o *Offer) Operation(id string) (*Operation, error) {
	for _, op := range o.Operations {
		if op.ID == id {
			return op, nil
		}
	}
	ids := make([]string, len(o.Operations))
	for i, op := range o.Operations {
		ids[i] = op.ID
	}
	return nil, notFound(o.ID+" operation", id, ids)
}

// Attachment is the right to offer plugins on one target.
type Attachment struct {
	info     TargetInfo
	registry *Registry
	present  context.Context
	leave    context.CancelFunc

	mu     sync.RWMutex
	offers map[string]*Offer // by lower-case id
}

func (r *Registry) newAttachment(info TargetInfo) *Attachment {
	present, leave := context.WithCancel(context.Background())
	return &Attachment{info: info, registry: r, present: present, leave: leave, offers: map[string]*Offer{}}
}

// Desktop returns the attachment for the host's own plugins. It never closes.
func (r *Registry) Desktop() *Attachment { return r.desktop }

// Attach adds a target, unless a live one has that name.
func (r *Registry) Attach(info TargetInfo) (*Attachment, error) {
	if info.Device == "" || info.App == "" {
		return nil, abi.Errorf(abi.InvalidInput, "a target needs both a device and an app")
	}
	r.mu.Lock()
	if r.targets[info.Target] != nil {
		r.mu.Unlock()
		return nil, abi.Errorf(abi.PermissionDenied, "app %q is already attached on device %q", info.App, info.Device).Next("choose another name")
	}
	a := r.newAttachment(info)
	r.targets[info.Target] = a
	r.mu.Unlock()
	r.Publish(Event{Topic: OffersChanged})
	return a, nil
}

// Close removes the target, and fails its running calls.
func (a *Attachment) Close() {
	a.registry.mu.Lock()
	if a.registry.targets[a.info.Target] == a {
		delete(a.registry.targets, a.info.Target)
	}
	a.registry.mu.Unlock()
	a.leave()
	a.registry.Publish(Event{Topic: OffersChanged})
}

func (a *Attachment) gone() *abi.Error { return disconnected(a.info.Target) }

func disconnected(t Target) *abi.Error {
	return abi.Errorf(abi.TargetDisconnected, "app %.200q is not connected on device %.200q", t.App, t.Device)
}

// Offer adds a plugin, or replaces the one with its id.
func (a *Attachment) Offer(offer *Offer) {
	a.mu.Lock()
	a.offers[strings.ToLower(offer.ID)] = offer
	a.mu.Unlock()
	a.registry.Publish(Event{Topic: OffersChanged})
}

// Withdraw removes a plugin.
func (a *Attachment) Withdraw(id string) {
	a.mu.Lock()
	delete(a.offers, strings.ToLower(id))
	a.mu.Unlock()
	a.registry.Publish(Event{Topic: OffersChanged})
}

func (a *Attachment) offer(id string) (*Offer, error) {
	a.mu.RLock()
	defer a.mu.RUnlock()
	if offer := a.offers[strings.ToLower(id)]; offer != nil {
		return offer, nil
	}
	return nil, notFound("plugin", id, slices.Sorted(maps.Keys(a.offers)))
}

func (r *Registry) target(t Target) (*Attachment, error) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if a := r.targets[t]; a != nil {
		return a, nil
	}
	return nil, disconnected(t)
}

// Targets lists the attached targets, by device and then by app.
func (r *Registry) Targets() []TargetInfo {
	r.mu.RLock()
	defer r.mu.RUnlock()
	var infos []TargetInfo
	for _, a := range r.targets {
		if a != r.desktop {
			infos = append(infos, a.info)
		}
	}
	slices.SortFunc(infos, func(a, b TargetInfo) int { return cmp.Or(cmp.Compare(a.Device, b.Device), cmp.Compare(a.App, b.App)) })
	return infos
}

// Offers lists a target's plugins by id. The host's own is [Registry.HostOffer].
func (r *Registry) Offers(t Target) ([]*Offer, error) {
	a, err := r.target(t)
	if err != nil {
		return nil, err
	}
	a.mu.RLock()
	defer a.mu.RUnlock()
	return slices.SortedFunc(maps.Values(a.offers), func(x, y *Offer) int { return cmp.Compare(x.ID, y.ID) }), nil
}

// HostOffer presents the host operations that are open to caller as a plugin.
func (r *Registry) HostOffer(caller manifests.Caller) *Offer {
	offer := &Offer{ID: manifests.HostID, Name: "Patchbay", Description: "The host's own operations."}
	r.mu.RLock()
	defer r.mu.RUnlock()
	for _, entry := range r.Catalogue.Operations {
		if op := r.host[entry.Name]; op != nil && entry.OpenTo(caller) {
			offer.Operations = append(offer.Operations, op)
		}
	}
	return offer
}
