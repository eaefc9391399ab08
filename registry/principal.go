package registry

import (
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/secret"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/manifests"
)

// Principal is whoever makes a call. Who it is, and its grants, do not change once made.
type Principal struct {
	Kind manifests.Caller `json:"kind"`
	ID   string           `json:"id"`
	// Source is where a plugin came from. With its id, it owns the plugin's
	// storage, so that a namesake from elsewhere inherits nothing.
	Source string `json:"-"`
	// Made says that a plugin is in the made format.
	Made bool `json:"-"`
	// Confined says that a plugin serves one repository's sessions, and reaches no project outside them.
	Confined bool `json:"-"`
	// Secrets is how the host hands a plugin's secrets to its own HTTP service.
	Secrets *secret.Keyring `json:"-"`

	grants map[string]bool // true if held, false if the owner withheld it
}

// NewPlugin returns a principal that holds capabilities, less those withheld.
// What is withheld stays so even where a wider grant would include it.
func NewPlugin(id, source string, capabilities []manifests.Capability, withheld []string) *Principal {
	p := &Principal{Kind: manifests.Plugin, ID: id, Source: source, Secrets: &secret.Keyring{}, grants: map[string]bool{}}
	for _, c := range capabilities {
		p.grants[c.Grant] = true
	}
	for _, grant := range withheld {
		p.grants[grant] = false
	}
	return p
}

func (p *Principal) String() string {
	if p.ID == "" {
		return string(p.Kind)
	}
	return string(p.Kind) + " " + p.ID
}

// Key identifies the principal across reloads and restarts.
func (p *Principal) Key() string {
	return string(p.Kind) + ":" + strings.ToLower(p.ID) + ":" + p.Source
}

// Holds reports whether a plugin has a grant, as [manifests.Capability] names it.
func (p *Principal) Holds(grant string) bool { return p.grants[grant] }

// Held returns the grants that p holds with a prefix, without it, in order.
func (p *Principal) Held(prefix string) []string { return p.named(prefix, true) }

// Withheld is Held for the grants that the owner withheld.
func (p *Principal) Withheld(prefix string) []string { return p.named(prefix, false) }

func (p *Principal) named(prefix string, held bool) (names []string) {
	for grant, holds := range p.grants {
		if name, matches := strings.CutPrefix(grant, prefix); matches && holds == held {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// SendOperation is the one operation that declaring "commands" grants.
const SendOperation = "boards.send"

// MaySend reports whether a plugin's grants cover a board command.
func (p *Principal) MaySend(command string) bool {
	if held, decided := p.grants[manifests.CommandGrant+command]; decided {
		return held
	}
	covers := func(pattern string) bool { return manifests.Covers(pattern, command) }
	return !slices.ContainsFunc(p.Withheld(manifests.CommandGrant), covers) &&
		(p.Holds(SendOperation+manifests.AnySuffix) || slices.ContainsFunc(p.Held(manifests.CommandGrant), covers))
}

func (p *Principal) mayUse(op *manifests.HostOperation) bool {
	if held, decided := p.grants[op.Name]; decided || op.Always {
		return held || op.Always
	}
	return p.Holds(op.Name+manifests.AnySuffix) || op.Name == SendOperation && len(p.Held(manifests.CommandGrant)) > 0
}

// manifestKeys says where in plugin.json each kind of grant is asked for.
var manifestKeys = map[string]string{manifests.CommandGrant: "commands", manifests.HostGrant: "hosts", manifests.FilesGrant: "files", manifests.HookGrant: "hooks"}

// Refusal is the error for a plugin that lacks grant. It names the plugin, the
// capability, and the manifest line that would ask for it.
func (p *Principal) Refusal(grant string) *abi.Error {
	grant = text.CutBytes(grant, 300) // the plugin chose it, and the audit keeps it
	key, name := "uses", grant
	for prefix, prefixKey := range manifestKeys {
		if rest, ok := strings.CutPrefix(grant, prefix); ok {
			key, name = prefixKey, rest
		}
	}
	refusal := abi.Errorf(abi.PermissionDenied, "plugin %s may not use %.200s", p.ID, name).With("plugin", p.ID).With("capability", grant)
	if _, asked := p.grants[grant]; asked {
		return refusal.Next("the owner withheld it, and can grant it with patchbay plugin grant")
	}
	return refusal.Next("add %q: [%.200q] to its plugin.json", key, name)
}

// TheOwner is the person whose host this is, or the program that embeds it.
var TheOwner = &Principal{Kind: manifests.Owner}
