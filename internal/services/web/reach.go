package web

import (
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/secret"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

// reach is where one plugin may send requests.
type reach struct {
	plugin          *registry.Principal
	hosts, withheld []listedHost
}

// listedHost is an entry of "hosts". An empty port means any.
type listedHost struct{ name, port string }

func reachOf(plugin *registry.Principal) reach { return reachBy(plugin, manifests.HostGrant) }

// secretReach is where one of a plugin's secrets may be sent.
func secretReach(plugin *registry.Principal, key string) reach {
	return reachBy(plugin, secret.SendGrant(key, ""))
}

func reachBy(plugin *registry.Principal, grantPrefix string) reach {
	return reach{plugin, parseHosts(plugin.Held(grantPrefix)), parseHosts(plugin.Withheld(grantPrefix))}
}

func parseHosts(entries []string) (hosts []listedHost) {
	for _, entry := range entries {
		name, port, err := net.SplitHostPort(entry)
		if err != nil {
			name = strings.Trim(entry, "[]")
		}
		hosts = append(hosts, listedHost{canonical(name), port})
	}
	return hosts
}

func canonical(name string) string {
	if address, err := netip.ParseAddr(name); err == nil {
		return address.Unmap().String()
	}
	return strings.ToLower(strings.TrimSuffix(name, "."))
}

// lists reports whether a held entry matches, and no withheld one that is as exact.
func (r reach) lists(port string, matches func(listed string) bool) bool {
	applies := func(h listedHost) bool { return matches(h.name) && (h.port == "" || h.port == port) }
	return slices.ContainsFunc(r.hosts, func(held listedHost) bool {
		return applies(held) && !slices.ContainsFunc(r.withheld, func(withheld listedHost) bool {
			return applies(withheld) && (strings.HasPrefix(held.name, "*") || withheld.name == held.name && held.port == "")
		})
	})
}

func (r reach) listsName(name, port string) bool {
	name = canonical(name)
	return r.lists(port, func(listed string) bool {
		suffix, wildcard := strings.CutPrefix(listed, "*")
		return listed == name || wildcard && strings.HasSuffix(name, suffix)
	})
}

func (r reach) checkName(name, port string) error {
	if !r.listsName(name, port) {
		return r.plugin.Refusal(manifests.HostGrant + canonical(name))
	}
	return nil
}

// checkAddress decides on the address that name has resolved to. Whoever owns
// a name chooses that, so one that is not public must itself be listed.
func (r reach) checkAddress(name string, to netip.AddrPort) error {
	address := to.Addr().Unmap()
	if isPublic(address) || r.lists(strconv.Itoa(int(to.Port())), func(listed string) bool {
		return listed == address.String() || listed == "localhost" && canonical(name) == listed && address.IsLoopback()
	}) {
		return nil
	}
	return abi.Errorf(abi.PermissionDenied, "plugin %s may not reach %.200s at %s, which is not a public address", r.plugin.ID, name, address).
		Next("add %q: [%q] to its plugin.json", "hosts", address)
}

// reserved are the ranges that package netip takes for global, but that lead
// into a carrier's or the owner's own network, directly or by translation.
var reserved = sync.OnceValue(func() (ranges []netip.Prefix) {
	for prefix := range strings.FieldsSeq("0.0.0.0/8 100.64.0.0/10 192.0.0.0/24 198.18.0.0/15 240.0.0.0/4 ::/96 64:ff9b:1::/48 2001::/32 2002::/16 fec0::/10") {
		ranges = append(ranges, netip.MustParsePrefix(prefix))
	}
	return ranges
})

func isPublic(address netip.Addr) bool {
	// On an IPv6-only network, every IPv4 host appears inside this prefix.
	if netip.MustParsePrefix("64:ff9b::/96").Contains(address) {
		return isPublic(netip.AddrFrom4([4]byte(address.AsSlice()[12:])))
	}
	return address.Zone() == "" && address.IsGlobalUnicast() && !address.IsPrivate() &&
		!slices.ContainsFunc(reserved(), func(p netip.Prefix) bool { return p.Contains(address) })
}
