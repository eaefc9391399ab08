package js

import (
	"regexp"
	"strings"

	"github.com/nlnwa/whatwg-url/url"
)

// Nothing interrupts the parser. Its time grows with a URL's length, and with
// the square of the length of the credentials and host.
const (
	urlBytes       = 32 << 10
	authorityBytes = 2 << 10
)

// throughAuthority matches a URL up to its path, if it has a host. It may match more, but never less.
var throughAuthority = regexp.MustCompile(`(?i)^[\x00-\x20]*((https?|wss?|ftp|file):[/\\]*|([a-z][a-z0-9+.-]*:)?[/\\]{2,})[^/?#]*`)

// ignoredInURLs removes what the parser skips.
var ignoredInURLs = strings.NewReplacer("\t", "", "\n", "", "\r", "")

// urlText returns a URL, and whether it is within the bounds.
func (g *guest) urlText(v value) (text string, fits bool) {
	text, fits = g.shortText(v, urlBytes)
	return text, fits && len(throughAuthority.FindString(ignoredInURLs.Replace(text))) <= authorityBytes
}

func (g *guest) refuseURL() value {
	return g.refuse("a URL may have %d bytes, and %d before its path", urlBytes, authorityBytes)
}

var urlSetters = map[string]func(*url.Url, string){
	"protocol": (*url.Url).SetProtocol,
	"username": (*url.Url).SetUsername,
	"password": (*url.Url).SetPassword,
	"host":     (*url.Url).SetHost,
	"hostname": (*url.Url).SetHostname,
	"port":     (*url.Url).SetPort,
	"pathname": (*url.Url).SetPathname,
	"search":   (*url.Url).SetSearch,
	"hash":     (*url.Url).SetHash,
}

// parseURL takes a URL and perhaps a base. It returns undefined if either is invalid.
func (g *guest) parseURL(a arguments) value {
	input, inputFits := g.urlText(a[0])
	base, baseFits := g.urlText(a[1])
	if !inputFits || !baseFits {
		return g.refuseURL()
	}
	if a[1] == undefined {
		return g.urlMembers(url.Parse(input))
	}
	parsed, err := url.Parse(base)
	if err != nil {
		return undefined
	}
	return g.urlMembers(parsed.Parse(input))
}

// changeURL takes a URL, the name of a member, and its new value.
func (g *guest) changeURL(a arguments) value {
	href, hrefFits := g.urlText(a[0])
	member, _ := g.shortText(a[1], nameBytes)
	limit := authorityBytes
	if member == "pathname" || member == "search" || member == "hash" {
		limit = urlBytes
	}
	text, textFits := g.shortText(a[2], limit)
	if !hrefFits || !textFits {
		return g.refuseURL()
	}
	parsed, err := url.Parse(href)
	if set := urlSetters[member]; err == nil && set != nil {
		set(parsed, text)
	}
	return g.urlMembers(parsed, err)
}

func (g *guest) urlMembers(u *url.Url, err error) value {
	g.CheckDeadline()
	if err != nil {
		return undefined
	}
	return g.newJSON(map[string]string{
		"href": u.Href(false), "protocol": u.Protocol(), "username": u.Username(), "password": u.Password(),
		"host": u.Host(), "hostname": u.Hostname(), "port": u.Port(), "pathname": u.Pathname(), "search": u.Search(), "hash": u.Hash(),
	})
}
