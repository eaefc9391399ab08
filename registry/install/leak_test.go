package install_test

import (
	"cmp"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/registry"
)

// witness is a server that keeps all that it is sent.
type witness struct {
	*httptest.Server
	host string

	mu   sync.Mutex
	seen string
}

func newWitness(t *testing.T, handler http.HandlerFunc) *witness {
	w := &witness{}
	w.Server = httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		dump, _ := httputil.DumpRequest(r, true)
		w.mu.Lock()
		w.seen += string(dump)
		w.mu.Unlock()
		handler(out, r)
	}))
	t.Cleanup(w.Close)
	w.host = w.Listener.Addr().String()
	return w
}

// take returns what has arrived since it was last called.
func (w *witness) take() (seen string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	seen, w.seen = w.seen, ""
	return seen
}

// echo repeats a key in every way that it can.
func echo(w http.ResponseWriter, r *http.Request) {
	key := cmp.Or(r.Header.Get("X-Key"), r.FormValue("key"))
	raw := func(response string) {
		connection, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(connection, response)
		_ = connection.Close()
	}
	switch r.URL.Path {
	case "/redirect":
		http.Redirect(w, r, r.FormValue("to"), http.StatusTemporaryRedirect)
	case "/encoded":
		_ = json.NewEncoder(w).Encode([]string{key, url.QueryEscape(key), html.EscapeString(key), strings.ToUpper(key), hex.EncodeToString([]byte(key))})
		for _, prefix := range []string{"", "a", "ab"} {
			fmt.Fprintln(w, base64.StdEncoding.EncodeToString([]byte(prefix+key)))
		}
	case "/bytes":
		fmt.Fprint(w, "\xff", key)
	case "/gzip", "/deflate":
		w.Header().Set("Content-Encoding", r.URL.Path[1:])
		packer := map[string]io.WriteCloser{"/gzip": gzip.NewWriter(w), "/deflate": zlib.NewWriter(w)}[r.URL.Path]
		fmt.Fprint(packer, key)
		_ = packer.Close()
	case "/file":
		r.Header.Set("Range", r.Header.Get("X-Range"))
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(key))
	case "/status":
		raw("HTTP/1.1 401 bad " + key + "\r\n\r\n")
	case "/garbage":
		raw(key + "\r\n\r\n")
	case "/trailer":
		raw("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n" + key + "\r\n\r\n")
	default:
		w.Header().Set("X-Seen", key)
		w.Header().Set("Set-Cookie", "key="+key)
		dump, _ := httputil.DumpRequest(r, true)
		_, _ = w.Write(dump)
	}
}

func TestAPluginCannotLearnItsSecret(t *testing.T) {
	own, other := newWitness(t, echo), newWitness(t, echo)
	r := newRig(t, func(c *station.Config) { c.Online = true })
	r.install(write(t, t.TempDir(), spy(t, "1", []string{own.host, other.host}, guests.Keys{"type": "secret", "hosts": []string{own.host}})))
	check(t, r.set("token", token))
	if got := r.reads(); got != placeholder {
		t.Fatalf("it reads %q", got)
	}

	type fields = map[string]string
	keyed := fields{"X-Key": placeholder}
	via := func(server *witness, to string) string { return server.URL + "/redirect?to=" + url.QueryEscape(to) }
	basic := base64.StdEncoding.EncodeToString([]byte("me:" + token))
	for _, c := range []struct {
		name, url, method, body, redirect string
		headers                           fields
		// sent is what its own host must get, or "" for no secret. Want is in what the plugin learns.
		sent, want string
	}{
		{name: "a header", url: own.URL, headers: keyed, sent: "X-Key: " + token, want: `"cookies":["key=` + placeholder},
		{name: "the query", url: own.URL + "?key=" + placeholder, sent: "?key=" + url.QueryEscape(token), want: `"x-seen":"` + placeholder},
		{name: "an encoded query", url: own.URL + "?key=" + url.QueryEscape(placeholder), sent: url.QueryEscape(token), want: "GET /?key=" + placeholder},
		{name: "the path", url: own.URL + "/bot" + placeholder + "/a%2Fb", sent: "/bot" + url.QueryEscape(token) + "/a%2Fb", want: "GET /bot" + placeholder},
		{name: "a path with no secret", url: own.URL + "/é |/a%2Fb%25", sent: "GET /%C3%A9%20%7C/a%2Fb%25 ", want: `"status":200`},
		{name: "a password", url: "http://me:" + placeholder + "@" + own.host, sent: basic, want: "Basic bWU6" + placeholder},
		{name: "encodings", url: own.URL + "/encoded", headers: keyed, sent: token, want: strings.Repeat(`\"`+placeholder+`\",`, 4)},
		{name: "bytes", url: own.URL + "/bytes", headers: keyed, sent: token, want: base64.StdEncoding.EncodeToString([]byte("\xff" + placeholder))},
		{name: "gzip", url: own.URL + "/gzip", headers: fields{"X-Key": placeholder, "Accept-Encoding": "gzip"}, sent: token, want: `"body":"` + placeholder},
		{name: "deflate", url: own.URL + "/deflate", headers: keyed, sent: token, want: "could not be masked"},
		{name: "a range", url: own.URL + "/file", headers: fields{"X-Key": placeholder, "range": "bytes=0-9"}, want: "leave out the Range"},
		{name: "a range by a detour", url: via(other, own.URL+"/file"), headers: fields{"Range": "bytes=0-9"}, want: "leave out the Range"},
		{name: "a range by another name", url: own.URL + "/file", headers: fields{"X-Key": placeholder, "X-Range": "bytes=0-19"}, sent: token, want: "is partial"},
		{name: "its length", url: own.URL + "/file", headers: keyed, sent: token, want: `"content-length":"16"`},
		{name: "its length by HEAD", url: own.URL + "/file", method: "HEAD", headers: keyed, sent: token, want: `"bytes","content-type"`},
		{name: "the status", url: own.URL + "/status", headers: keyed, sent: token, want: `"statusText":"bad ` + placeholder},
		{name: "an error", url: own.URL + "/garbage?key=" + placeholder, sent: url.QueryEscape(token), want: "malformed"},
		{name: "an error in the body", url: own.URL + "/trailer", headers: keyed, sent: token, want: "malformed"},
		{name: "half an escape", url: own.URL + "?key=%4" + placeholder, want: "unfinished percent"},
		{name: "the body", url: own.URL, method: "POST", body: placeholder, want: `"status":200`},
		{name: "the host part", url: "http://" + placeholder + ".localhost/", want: "part of a URL's host"},
		{name: "its other host", url: other.URL, headers: keyed, want: "may not send the secret token to " + other.host},
		{name: "its other host's URL", url: other.URL + "?key=" + placeholder, want: "may not send the secret"},
		{name: "a redirect at home", url: via(own, "/?key=") + placeholder, headers: keyed, sent: "GET /?key=" + url.QueryEscape(token), want: `"status":200`},
		{name: "a redirect away", url: via(own, other.URL+"/?key=") + placeholder, headers: keyed, sent: token, want: "Host: " + other.host},
		{name: "a redirect there and back", url: via(own, via(other, own.URL)), headers: keyed, sent: token, want: `"x-seen":""`},
		{name: "a redirect not followed", url: via(own, "/") + placeholder, redirect: "manual", sent: url.QueryEscape(token), want: `"location":"/` + placeholder},
	} {
		learned, err := r.call("request", string(registry.MustEncode(guests.Keys{
			"url": c.url, "method": cmp.Or(c.method, "GET"), "body": c.body, "redirect": cmp.Or(c.redirect, "follow"), "headers": orEmpty(c.headers),
		})))
		check(t, err)
		if !strings.Contains(learned, c.want) || leaks(learned) {
			t.Errorf("%s: the plugin learned %s, want %s", c.name, learned, c.want)
		}
		if seen := own.take(); !strings.Contains(seen, c.sent) || c.sent == "" && leaks(seen) {
			t.Errorf("%s: its own host got %s", c.name, seen)
		}
		if seen := other.take(); leaks(seen) {
			t.Errorf("%s: its other host got %s", c.name, seen)
		}
	}
	r.expectUnseen()
}

func orEmpty(fields map[string]string) map[string]string {
	if fields == nil {
		return map[string]string{}
	}
	return fields
}

type canned func(*http.Request) *http.Response

func (answer canned) RoundTrip(r *http.Request) (*http.Response, error) { return answer(r), nil }

// Nothing is dialled here: every answer is canned.
func TestASecretGoesToAPublicHostOnlyEncrypted(t *testing.T) {
	var seen []string
	r := newRig(t, func(c *station.Config) {
		c.HTTP = canned(func(request *http.Request) *http.Response {
			seen = append(seen, request.URL.Scheme+" "+request.Header.Get("Authorization"))
			w := httptest.NewRecorder()
			if request.URL.Scheme == "https" {
				http.Redirect(w, request, "http://api.example.com/", http.StatusFound)
			}
			return w.Result()
		})
	})
	hosts := []string{"api.example.com"}
	r.install(write(t, t.TempDir(), spy(t, "1", hosts, guests.Keys{"type": "secret", "hosts": hosts})))
	check(t, r.set("token", token))
	for scheme, want := range map[string]string{"http": "unencrypted", "https": `"status":200`} {
		learned, err := r.call("request", `{"url": "`+scheme+`://api.example.com/", "headers": {"Authorization": "`+placeholder+`"}}`)
		if err != nil || !strings.Contains(learned, want) {
			t.Errorf("%s: got %s, %v", scheme, learned, err)
		}
	}
	if got := strings.Join(seen, ","); got != "https "+token+",http " {
		t.Errorf("sent %q", got)
	}
}
