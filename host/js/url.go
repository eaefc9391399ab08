package js

import (
	"github.com/nlnwa/whatwg-url/url"
)

// urlBytes bounds each text that the parser gets, since nothing interrupts it.
const urlBytes = 32 << 10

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
	input, inputFits := g.shortText(a[0], urlBytes)
	base, baseFits := g.shortText(a[1], urlBytes)
	if !inputFits || !baseFits {
		return g.refuse("a URL may have %d bytes", urlBytes)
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
	href, hrefFits := g.shortText(a[0], urlBytes)
	member, _ := g.shortText(a[1], nameBytes)
	text, textFits := g.shortText(a[2], urlBytes)
	if !hrefFits || !textFits {
		return g.refuse("a URL may have %d bytes", urlBytes)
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
