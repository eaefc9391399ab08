package policy

import (
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/catalogue/shape"
	"github.com/patchbay-host/patchbay/manifests"
)

// ownGrants begin those that show nothing of other sessions, jobs, boards, devices or plugins.
// Whatever the catalogue gains later is withheld until it is listed here.
var ownGrants = []string{
	"storage.", "project.", "paths.", "tools.", "secrets.find", "http.request", "notify.show",
	manifests.HostGrant, manifests.FilesGrant, manifests.RequiredGrant, "secret:", "reveal:",
}

// staysInRepository reports whether a policy's plugin can have a grant.
func staysInRepository(c *manifests.Catalogue, grant string) bool {
	if name, isHook := strings.CutPrefix(grant, manifests.HookGrant); isHook {
		isSession := func(member shape.Property) bool { return member.Name == "session" }
		return name == abi.OnStart || name == abi.Probe || slices.ContainsFunc(shape.Of(c.Hook(name).Input.JSON()).Properties, isSession)
	}
	plugin, _, isOperation := strings.Cut(grant, "/")
	if isOperation && manifests.ValidID(plugin) { // another plugin's, whose id may begin like any of the others
		return false
	}
	return grant == "secrets.mask" || slices.ContainsFunc(ownGrants, func(prefix string) bool { return strings.HasPrefix(grant, prefix) })
}
