// Package web provides http.request, which reaches only the hosts that a
// plugin's manifest lists.
package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/share"
	"github.com/patchbay-host/patchbay/registry"
)

const maxHeaderBytes = 64 << 10

type service struct {
	online               bool
	bodyBytes, redirects int
	running              *running
}

// Provide registers http.request. Unless online, it checks a request and then
// refuses it.
func Provide(r *registry.Registry, online bool) {
	affordable := share.DivideDescriptors(r.Limits.SpareDescriptors).Outgoing
	s := service{online, r.Limits.HTTPBodyBytes, r.Limits.HTTPRedirects, newRunning(affordable)}
	r.Provide("http.request", registry.Typed(s.request))
}

type request struct {
	URL, Method, Body, Redirect string
	Headers                     map[string]string
}

type response struct {
	Status     int               `json:"status"`
	StatusText string            `json:"statusText"`
	URL        string            `json:"url"`
	Headers    map[string]string `json:"headers"`
	Cookies    []string          `json:"cookies,omitempty"`
	Body       string            `json:"body"`
	Base64     bool              `json:"base64,omitempty"`
}

func (s service) request(ctx context.Context, call *registry.Call, in request) (response, error) {
	body := append([]byte(in.Body), call.Body...)
	if len(body) > s.bodyBytes {
		return response{}, abi.Errorf(abi.InvalidInput, "the request's body has %d bytes", len(body)).Next("send at most %d", s.bodyBytes)
	}
	outgoing, err := http.NewRequestWithContext(ctx, cmp.Or(in.Method, http.MethodGet), in.URL, bytes.NewReader(body))
	if err != nil {
		return response{}, abi.Errorf(abi.InvalidInput, "%v", err)
	}
	outgoing.Header.Set("User-Agent", "patchbay")
	for name, value := range in.Headers {
		outgoing.Header.Set(name, value)
	}
	allowed := reachOf(call.Caller)
	if err := allowed.checkURL(outgoing.URL); err != nil {
		return response{}, err
	}
	if !s.online {
		return response{}, abi.Errorf(abi.OperationUnavailable, "this host is a rehearsal, and has no network").Next("run the plugin under patchbay serve")
	}
	done, err := s.running.add(call.Caller)
	if err != nil {
		return response{}, err
	}
	defer done()
	incoming, err := s.client(allowed, in.Redirect).Do(outgoing)
	if err != nil {
		return response{}, err
	}
	defer incoming.Body.Close()
	return s.read(incoming)
}

// client serves one request. A pooled connection, or a proxy, would skip the
// check on the address.
func (s service) client(allowed reach, redirect string) *http.Client {
	dial := func(ctx context.Context, network, hostPort string) (net.Conn, error) {
		name, _, _ := net.SplitHostPort(hostPort)
		// Control sees the address that is about to be used, so a name that
		// resolves differently a second time gains nothing.
		dialer := net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
			resolved, err := netip.ParseAddrPort(address)
			if err != nil {
				return err
			}
			return allowed.checkAddress(name, resolved)
		}}
		return dialer.DialContext(ctx, network, hostPort)
	}
	return &http.Client{
		Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true, MaxResponseHeaderBytes: maxHeaderBytes},
		CheckRedirect: func(next *http.Request, before []*http.Request) error {
			switch {
			case redirect == "manual":
				return http.ErrUseLastResponse
			case redirect == "error":
				return abi.Errorf(abi.ProviderFailed, "the server redirected, and the request allows no redirect")
			case len(before) > s.redirects:
				return abi.Errorf(abi.ProviderFailed, "the server redirected more than %d times", s.redirects)
			}
			return allowed.checkURL(next.URL)
		},
	}
}

func (s service) read(incoming *http.Response) (response, error) {
	body, err := io.ReadAll(io.LimitReader(incoming.Body, int64(s.bodyBytes)+1))
	if err != nil {
		return response{}, err
	}
	if len(body) > s.bodyBytes {
		return response{}, abi.Errorf(abi.ProviderFailed, "the response has more than %d bytes", s.bodyBytes).Next("ask for less, such as a range")
	}
	out := response{Status: incoming.StatusCode, URL: incoming.Request.URL.String(), Headers: map[string]string{}, Body: string(body)}
	if !utf8.Valid(body) {
		out.Body, out.Base64 = base64.StdEncoding.EncodeToString(body), true
	}
	for name, values := range incoming.Header {
		out.Headers[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	_, out.StatusText, _ = strings.Cut(incoming.Status, " ")
	// A cookie's date has a comma, but no header has a line feed.
	if out.Cookies = incoming.Header.Values("Set-Cookie"); out.Cookies != nil {
		out.Headers["set-cookie"] = strings.Join(out.Cookies, "\n")
	}
	return out, nil
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

func (r reach) checkURL(u *url.URL) error {
	if defaultPorts[u.Scheme] == "" || u.Hostname() == "" {
		return abi.Errorf(abi.InvalidInput, "%.200q is not an HTTP address", u.Redacted()).Next("start it with https://")
	}
	return r.checkName(u.Hostname(), cmp.Or(u.Port(), defaultPorts[u.Scheme]))
}
