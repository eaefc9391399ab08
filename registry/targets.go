package registry

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/manifests"
	"golang.org/x/text/unicode/norm"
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
	standing standing
	// foldedID and foldedName are the device's, as foldName gives them.
	foldedID, foldedName string

	mu     sync.RWMutex
	offers map[string]*Offer // by lower-case id
}

// standing is how an entry of the registry's targets came by its name.
type standing int

const (
	firstComer  standing = iota // through Attach
	reservation                 // no target: it only keeps a device's id and name
	rightful                    // through a reservation
)

func (r *Registry) newAttachment(info TargetInfo) *Attachment {
	present, leave := context.WithCancel(context.Background())
	return &Attachment{
		info: info, registry: r, present: present, leave: leave,
		foldedID: foldName(info.Device), foldedName: foldName(info.DeviceName), offers: map[string]*Offer{},
	}
}

// foldName drops what does not tell two devices apart for a person: letter case,
// accents, width, spaces, punctuation such as a MAC address's, and whatever is not shown.
func foldName(name string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.In(r, unicode.Letter, unicode.Number, unicode.Symbol) || unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text.Plain(name)))
}

// Desktop returns the attachment for the host's own plugins. It never closes.
func (r *Registry) Desktop() *Attachment { return r.desktop }

// Attach adds a target, unless a live one has that name or the device is reserved.
func (r *Registry) Attach(info TargetInfo) (*Attachment, error) {
	if info.Device == "" || info.App == "" {
		return nil, abi.Errorf(abi.InvalidInput, "a target needs both a device and an app")
	}
	a := r.newAttachment(info)
	if err := r.addFirstComer(a); err != nil {
		return nil, err
	}
	r.Publish(Event{Topic: OffersChanged})
	return a, nil
}

func (r *Registry) addFirstComer(a *Attachment) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.reservedNames()[a.foldedID] {
		return abi.Errorf(abi.PermissionDenied, "device %.200q would pass for a paired one", a.info.Device).Next("choose another device id")
	}
	if r.targets[a.info.Target] != nil {
		return abi.Errorf(abi.PermissionDenied, "app %q is already attached on device %q", a.info.App, a.info.Device).Next("choose another name")
	}
	r.targets[a.info.Target] = a
	return nil
}

// Reserve keeps a device's id and name for a target whose identity the caller has
// proof of, whether or not it is attached, until release. It takes the place of an
// earlier reservation of that id. Info must name an app, or Reserve panics.
//
// Meanwhile no other app has either of them as its device, in any spelling: Attach
// refuses it, and one that is attached is closed. An app that only gives one as its
// DeviceName is listed under its own device's id.
//
// The attach that is returned adds the target itself, and cannot fail. Close each
// of its attachments before making the next, and before release.
func (r *Registry) Reserve(info TargetInfo) (attach func() *Attachment, release func()) {
	if info.App == "" {
		panic("a reserved target needs an app")
	}
	held := r.newAttachment(info)
	held.standing = reservation
	held.info.Target = Target{App: "reservation of " + info.Device} // without a device, so no app has this key
	r.mu.Lock()
	r.targets[held.info.Target] = held
	for key, a := range r.targets {
		posing := a.foldedID == held.foldedID || a.foldedID == held.foldedName
		if posing && a.standing == firstComer && a != r.desktop {
			delete(r.targets, key)
			a.leave()
		}
	}
	r.mu.Unlock()
	r.Publish(Event{Topic: OffersChanged})
	return func() *Attachment { return r.attachRightful(info) }, held.Close
}

func (r *Registry) attachRightful(info TargetInfo) *Attachment {
	a := r.newAttachment(info)
	a.standing = rightful
	r.mu.Lock()
	r.targets[info.Target] = a
	r.mu.Unlock()
	r.Publish(Event{Topic: OffersChanged})
	return a
}

// reservedNames returns the folded ids and names of the reserved devices. The
// caller holds r.mu.
func (r *Registry) reservedNames() map[string]bool {
	names := map[string]bool{}
	for _, a := range r.targets {
		if a.standing == reservation {
			names[a.foldedID] = true
			names[a.foldedName] = true
		}
	}
	return names
}

// Done is closed once the target is gone: through Close, or [Registry.Reserve].
func (a *Attachment) Done() <-chan struct{} { return a.present.Done() }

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
	if a := r.targets[t]; a != nil && a.standing != reservation {
		return a, nil
	}
	return nil, disconnected(t)
}

// Targets lists the attached targets, by device and then by app.
func (r *Registry) Targets() []TargetInfo {
	r.mu.RLock()
	defer r.mu.RUnlock()
	var infos []TargetInfo
	reserved := r.reservedNames()
	for _, a := range r.targets {
		if a == r.desktop || a.standing == reservation {
			continue
		}
		info := a.info
		if a.standing == firstComer && reserved[a.foldedName] {
			info.DeviceName = info.Device
		}
		infos = append(infos, info)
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
