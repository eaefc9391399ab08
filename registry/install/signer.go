package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/signing"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// A plugin that is signed stays with its key, until the owner accepts another.
// That is an operation of its own and no approval, so that no habit or script
// which approves installs gives it.

// ErrSignerChanged is the cause when a version is refused for its signer.
var ErrSignerChanged = errors.New("the signer has changed")

// unsigned stands for no key, where the owner names a signer.
const unsigned = "unsigned"

// lastVersion returns the installed version of a plugin or else the one deleted last,
// since any client can delete a plugin. It goes by the id alone, or a copy of the files
// in another folder would start afresh. It is nil for a plugin that is new.
func (m *Manager) lastVersion(ctx context.Context, id string) (*version, error) {
	if r := m.current().find(id); r != nil {
		return r.Current, nil
	}
	deleted, err := m.inTrash(ctx)
	if at := slices.IndexFunc(deleted, func(t trashed) bool { return strings.EqualFold(t.ID, id) }); at >= 0 {
		return deleted[at].Version, err
	}
	return nil, err
}

// refuseSigner says why a version from signer cannot be the next of these plugins.
// The caller has claimed their replacement.
func (m *Manager) refuseSigner(ctx context.Context, signer string, ids ...string) error {
	for _, id := range ids {
		last, err := m.lastVersion(ctx, id)
		if err != nil {
			return err
		}
		if !last.losesSignerTo(signer) || m.acceptedSigner(id) == cmp.Or(signer, unsigned) {
			continue
		}
		return abi.Errorf(abi.PermissionDenied, "plugin %s was %s, but this version is %s", id, signedBy(last.Signer), signedBy(signer)).
			Next("if that change is expected, the owner can accept it: patchbay plugin accept %s %s", id, cmp.Or(signer, unsigned)).
			Because(ErrSignerChanged)
	}
	return nil
}

// losesSignerTo reports whether v, which may be nil, is signed by another key than signer.
func (v *version) losesSignerTo(signer string) bool {
	return v != nil && v.Signer != "" && v.Signer != signer
}

func signedBy(signer string) string {
	if signer == "" {
		return unsigned
	}
	return "signed by " + signer
}

func (m *Manager) acceptSigner(ctx context.Context, _ *registry.Call, in client.PluginsAcceptSignerInput) (none registry.None, _ error) {
	if in.Signer != unsigned && !signing.IsFingerprint(in.Signer) {
		return none, abi.Errorf(abi.InvalidInput, "%q is not a key's fingerprint", in.Signer).Next("give all of it, from SHA256: on, or the word %s", unsigned)
	}
	replacement, err := m.claimReplacement(ctx, task{what: "change of signer", ids: []string{in.ID}})
	if err != nil {
		return none, err
	}
	defer m.replacing.leave(replacement)
	last, err := m.lastVersion(ctx, in.ID)
	err = cmp.Or(err, refuseDeveloped(m.current().find(in.ID)))
	switch {
	case err != nil:
		return none, err
	case last == nil:
		return none, registry.NotFound("installed or deleted plugin", in.ID)
	case last.Signer == "":
		return none, abi.Errorf(abi.InvalidInput, "plugin %s is unsigned, so any signer may follow", in.ID)
	case last.Signer == in.Signer:
		m.forgetAcceptedSigners(in.ID)
	default:
		m.acceptedSigners.Store(strings.ToLower(in.ID), in.Signer)
	}
	return none, nil
}

// acceptedSigner returns a fingerprint, unsigned, or "" if the owner has accepted no change.
func (m *Manager) acceptedSigner(id string) string {
	stored, _ := m.acceptedSigners.Load(strings.ToLower(id))
	signer, _ := stored.(string)
	return signer
}

// forgetAcceptedSigners follows each new version, since an acceptance is for the next one only.
func (m *Manager) forgetAcceptedSigners(ids ...string) {
	for _, id := range ids {
		m.acceptedSigners.Delete(strings.ToLower(id))
	}
}

// describeSigner tells the owner who signed a candidate, and where they have met that key.
func (c *candidate) describeSigner(installed records) string {
	switch {
	case c.isBuiltin():
		return "none: it comes with patchbay"
	case c.signer == "":
		return "none: it is unsigned, so nothing shows who wrote it"
	}
	var signed []string
	for _, r := range installed {
		if r.Current != nil && r.Current.Signer == c.signer {
			signed = append(signed, r.ID+" "+r.Current.Manifest.Version)
		}
	}
	if len(signed) == 0 {
		return c.signer + ", a key that signed none of your plugins"
	}
	return c.signer + ", the key that signed your " + strings.Join(signed, ", ")
}

// signerChanges warns of each change that the owner has accepted, and that the candidate would make.
func (m *Manager) signerChanges(c *candidate) (warnings []string) {
	for _, id := range idsOf(c.packages) {
		if m.acceptedSigner(id) == cmp.Or(c.signer, unsigned) {
			warnings = append(warnings, fmt.Sprintf("The signer of %s changes, as you accepted: this version is %s.", id, signedBy(c.signer)))
		}
	}
	return warnings
}
