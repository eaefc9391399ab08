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
	"strconv"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/share"
	"github.com/patchbay-host/patchbay/registry"
)

const maxHeaderBytes = 64 << 10

// Config says who answers requests. With neither, a request is checked and then refused.
type Config struct {
	// Online sends requests to the network.
	Online bool
	// Canned, if set, answers them instead, and nothing is dialled. It sees each
	// redirect as a request of its own, and secrets in the place of their placeholders.
	Canned http.RoundTripper
}

type service struct {
	Config
	bodyBytes, redirects int
	running              *running
}

// Provide registers http.request.
func Provide(r *registry.Registry, config Config) {
	affordable := share.DivideDescriptors(r.Limits.SpareDescriptors).Outgoing
	s := service{config, r.Limits.HTTPBodyBytes, r.Limits.HTTPRedirects, newRunning(affordable)}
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
	outgoing, err := s.build(ctx, in, call.Body)
	if err != nil {
		return response{}, err
	}
	allowed := reachOf(call.Caller)
	if err := allowed.checkURL(outgoing.URL); err != nil {
		return response{}, err
	}
	done, err := s.running.add(call.Caller)
	if err != nil {
		return response{}, err
	}
	defer done()

	client := s.client(allowed, in.Redirect)
	secrets := &secretTransport{next: client.Transport, plugin: call.Caller, secrets: call.Caller.Secrets.Load()}
	if secrets.secrets != nil {
		client.Transport = secrets
	}
	incoming, err := client.Do(outgoing)
	if err != nil {
		return response{}, err
	}
	defer incoming.Body.Close()
	return s.read(incoming, secrets)
}

func (s service) build(ctx context.Context, in request, bytesOfBody []byte) (*http.Request, error) {
	body := append([]byte(in.Body), bytesOfBody...)
	if len(body) > s.bodyBytes {
		return nil, abi.Errorf(abi.InvalidInput, "the request's body has %d bytes", len(body)).Next("send at most %d", s.bodyBytes)
	}
	address, err := escapeUserinfo(in.URL)
	if err != nil {
		return nil, err
	}
	outgoing, err := http.NewRequestWithContext(ctx, cmp.Or(in.Method, http.MethodGet), address, bytes.NewReader(body))
	if err != nil {
		return nil, abi.Errorf(abi.InvalidInput, "%v", err)
	}
	outgoing.Header.Set("User-Agent", "patchbay")
	for name, value := range in.Headers {
		outgoing.Header.Set(name, value)
	}
	return outgoing, nil
}

// offline is the transport of a host without a network.
type offline struct{}

func (offline) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, abi.Errorf(abi.OperationUnavailable, "this host is a rehearsal, and has no network").Next("run the plugin under patchbay serve")
}

// transport serves one request. A pooled connection, or a proxy, would skip the
// check on the address.
func (s service) transport(allowed reach) http.RoundTripper {
	switch {
	case s.Canned != nil:
		return s.Canned
	case !s.Online:
		return offline{}
	}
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
	return &http.Transport{DialContext: dial, DisableKeepAlives: true, MaxResponseHeaderBytes: maxHeaderBytes}
}

func (s service) client(allowed reach, redirect string) *http.Client {
	return &http.Client{
		Transport: s.transport(allowed),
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

func (s service) read(incoming *http.Response, sent *secretTransport) (response, error) {
	raw, err := io.ReadAll(io.LimitReader(incoming.Body, int64(s.bodyBytes)+1))
	if err != nil {
		return response{}, maskError(sent.secrets, err)
	}
	if len(raw) > 0 {
		if err := sent.checkMaskable(incoming); err != nil {
			return response{}, err
		}
	}
	mask := sent.secrets.Mask
	body := mask(string(raw))
	if max(len(raw), len(body)) > s.bodyBytes {
		return response{}, abi.Errorf(abi.ProviderFailed, "the response has more than %d bytes", s.bodyBytes).Next("ask for less, such as a range")
	}
	out := response{Status: incoming.StatusCode, URL: incoming.Request.URL.String(), Headers: map[string]string{}, Body: body}
	if !utf8.ValidString(body) {
		out.Body, out.Base64 = base64.StdEncoding.EncodeToString([]byte(body)), true
	}
	_, out.StatusText, _ = strings.Cut(mask(incoming.Status), " ")
	for name, values := range incoming.Header {
		out.Headers[mask(strings.ToLower(name))] = mask(strings.Join(values, ", "))
	}
	for _, cookie := range incoming.Header.Values("Set-Cookie") {
		out.Cookies = append(out.Cookies, mask(cookie))
	}
	// A cookie's date has a comma, but no header has a line feed.
	if out.Cookies != nil {
		out.Headers["set-cookie"] = strings.Join(out.Cookies, "\n")
	}
	// The server's own count would tell how long a secret is, or how well it compresses beside a guess.
	if _, counted := out.Headers["content-length"]; counted && sent.guarded {
		out.Headers["content-length"] = strconv.Itoa(len(body))
		if incoming.Request.Method == http.MethodHead {
			delete(out.Headers, "content-length")
		}
	}
	return out, nil
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

func (r reach) checkURL(u *url.URL) error {
	if defaultPorts[u.Scheme] == "" || u.Hostname() == "" {
		return abi.Errorf(abi.InvalidInput, "%.200q is not an HTTP address", u.Redacted()).Next("start it with https://")
	}
	return r.checkName(u.Hostname(), portOf(u))
}

func portOf(u *url.URL) string { return cmp.Or(u.Port(), defaultPorts[u.Scheme]) }
