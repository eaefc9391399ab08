package install_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/registry/approval"
	"github.com/patchbay-host/patchbay/registry/install"
)

type asset struct {
	ID      int    `json:"id"`
	Name    string `json:"name"`
	Size    int    `json:"size"`
	Digest  string `json:"digest,omitempty"`
	content []byte
}

// standIn answers as GitHub's documentation says that its API does. A
// repository's name decides how it behaves.
func standIn(t *testing.T) (r *rig, requests *atomic.Int64) {
	var assets []*asset
	publish := func(name, version string) *asset {
		content := zipped(t, under("", version))
		assets = append(assets, &asset{len(assets), name, len(content), fmt.Sprintf("sha256:%x", sha256.Sum256(content)), content})
		return assets[len(assets)-1]
	}
	latest, forged, old, padded := publish("notes.zip", "2"), publish("notes.zip", "2"), publish("notes.zip", "1"), publish("notes.zip", "2")
	forged.Digest, old.Digest, padded.Size = old.Digest, "", 10
	releases := map[string][]*asset{
		"public": {latest, {Name: "notes.manifest.json"}, {Name: "source.tar.gz"}}, "private": {latest}, "public v1/old": {old},
		"forged": {forged}, "padded": {padded}, "bare": {}, "several": {publish("a.zip", "3"), publish("b.zip", "4")},
	}
	storage := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, q *http.Request) {
		if q.Header.Get("Authorization") != "" {
			t.Error("the token followed a redirect")
		}
		id, _ := strconv.Atoi(q.URL.Path[1:])
		_, _ = w.Write(assets[id].content)
	}))
	t.Cleanup(storage.Close)

	routes, requests := http.NewServeMux(), new(atomic.Int64)
	route := func(path string, answer func(w http.ResponseWriter, q *http.Request, repo string)) {
		routes.HandleFunc("GET /repos/acme/{repo}"+path, func(w http.ResponseWriter, q *http.Request) {
			requests.Add(1)
			repo, login := strings.ToLower(q.PathValue("repo")), q.Header.Get("Authorization")
			switch {
			case login != "" && login != "Bearer valid":
				http.Error(w, `{"message": "Bad credentials"}`, http.StatusUnauthorized)
			case repo == "missing", repo == "private" && login == "":
				http.Error(w, `{"message": "Not Found"}`, http.StatusNotFound)
			case repo == "renamed":
				http.Redirect(w, q, strings.Replace(q.URL.Path, repo, "public", 1), http.StatusMovedPermanently)
			case repo == "limited":
				w.Header().Set("X-Ratelimit-Remaining", "0")
				w.Header().Set("X-Ratelimit-Reset", strconv.FormatInt(time.Date(2099, 1, 2, 3, 4, 5, 0, time.UTC).Unix(), 10))
				http.Error(w, `{"message": "API rate limit exceeded"}`, http.StatusForbidden)
			case repo == "hasty":
				w.Header().Set("Retry-After", "90")
				http.Error(w, `{"message": "Slow down"}`, http.StatusTooManyRequests)
			default:
				answer(w, q, repo)
			}
		})
	}
	release := func(w http.ResponseWriter, q *http.Request, repo string) {
		if found, ok := releases[strings.TrimSpace(repo+" "+q.PathValue("tag"))]; ok {
			_ = json.NewEncoder(w).Encode(map[string]any{"tag_name": "tag-" + q.PathValue("tag"), "assets": found})
		} else {
			http.Error(w, `{"message": "Not Found"}`, http.StatusNotFound)
		}
	}
	route("", func(w http.ResponseWriter, _ *http.Request, _ string) { _, _ = w.Write([]byte("{}")) })
	route("/releases/latest", release)
	route("/releases/tags/{tag}", release)
	route("/releases/assets/{id}", func(w http.ResponseWriter, q *http.Request, _ string) {
		if q.Header.Get("Accept") != "application/octet-stream" {
			t.Errorf("an asset was asked for as %q", q.Header.Get("Accept"))
		}
		if id, _ := strconv.Atoi(q.PathValue("id")); id == old.ID {
			_, _ = w.Write(old.content)
		} else {
			http.Redirect(w, q, storage.URL+"/"+q.PathValue("id"), http.StatusFound)
		}
	})
	api := httptest.NewServer(routes)
	t.Cleanup(api.Close)
	logIn(t, "", "")
	return newRig(t, func(c *station.Config) { c.Service.GitHubAPI = api.URL }), requests
}

// logIn puts a gh on the path that has a token for one host. Like the real one,
// it takes $GH_ENTERPRISE_TOKEN for any other.
func logIn(t *testing.T, host, token string) {
	bin := t.TempDir()
	script := fmt.Sprintf("#!/bin/sh\nif [ \"$*\" = 'auth token --hostname %s' ]; then echo %s; else echo \"${GH_ENTERPRISE_TOKEN:?}\"; fi\n", host, token)
	check(t, os.WriteFile(filepath.Join(bin, "gh"), []byte(script), 0o700))
	t.Setenv("PATH", bin)
}

func (r *rig) installFrom(url string) error {
	_, err := r.installAs(yes(), install.Source{RepositoryURL: url})
	return err
}

func TestInstallingReleases(t *testing.T) {
	r, _ := standIn(t)
	check(t, r.installFrom("https://github.com/acme/public/releases/tag/v1/old"))
	r.remember()
	if r.expect("1", "active"); !strings.Contains(r.asked[0].Warnings[0], "no SHA-256 digest") || r.plugin().Tag != "tag-v1/old" {
		t.Errorf("asked %+v about %+v", r.asked[0], r.plugin())
	}
	check(t, r.installFrom("https://GitHub.com/acme/Public.git/"))
	if r.expect("2", "active"); !r.remembers() || len(r.asked[1].Warnings) > 0 || r.plugin().Source != "https://github.com/acme/public" {
		t.Errorf("not an update of the same source: %+v", r.asked[1])
	}
	check(t, r.installFrom("https://github.com/acme/renamed"))

	_, err := r.installAs(func(request approval.Request) approval.Decision {
		return approval.Decision{Approved: true, Choice: append([]string{""}, request.Choices...)[len(request.Choices)]}
	}, install.Source{RepositoryURL: "https://github.com/acme/several"})
	check(t, err)
	r.expect("4", "active")
}

func TestPrivateAndEnterpriseReleasesUseTheLogin(t *testing.T) {
	r, requests := standIn(t)
	t.Setenv("GH_ENTERPRISE_TOKEN", "valid")
	wantError(t, r.installFrom("https://git.example.test/acme/private"), abi.PermissionDenied, "gh auth login --hostname git.example.test")
	if requests.Load() > 0 {
		t.Error("a host without a login was asked")
	}
	for _, host := range []string{"github.com", "git.example.test"} {
		logIn(t, host, "expired")
		wantError(t, r.installFrom("https://"+host+"/acme/private"), abi.PermissionDenied, "refused the gh login")
		logIn(t, host, "valid")
		check(t, r.installFrom("https://"+host+"/acme/private"))
	}
}

func TestReleasesThatCannotBeInstalled(t *testing.T) {
	r, _ := standIn(t)
	for _, c := range []struct {
		url   string
		code  abi.Code
		words string
	}{
		{"https://github.com/acme/missing", abi.InvalidInput, "does not exist, or is private"},
		{"https://github.com/acme/private", abi.InvalidInput, "gh auth login"},
		{"https://github.com/acme/unreleased", abi.InvalidInput, "has no release"},
		{"https://github.com/acme/public/releases/tag/v9", abi.InvalidInput, `no release with the tag "v9"`},
		{"https://github.com/acme/bare", abi.InvalidInput, "no .zip"},
		{"https://github.com/acme/forged", abi.InvalidInput, "does not match its published digest"},
		{"https://github.com/acme/padded", abi.InvalidInput, "published size"},
		{"https://github.com/acme/limited", abi.RateLimited, "2099-01-02T03:04:05Z"},
		{"https://github.com/acme/hasty", abi.RateLimited, "try again in 1m30s"},
		{"http://github.com/acme/public", abi.InvalidInput, "HTTPS"},
		{"https://github.com:443/acme/public", abi.InvalidInput, "a port"},
		{"https://me@github.com/acme/public", abi.InvalidInput, "credentials"},
		{"https://github.com/acme/public?", abi.InvalidInput, "a query"},
		{"https://github.com/acme/public#readme", abi.InvalidInput, "a fragment"},
		{"https://github.com/acme", abi.InvalidInput, "neither"},
		{"https://github.com/acme/..", abi.InvalidInput, "neither"},
		{"https://github.com/acme/public/tree/main", abi.InvalidInput, "neither"},
	} {
		t.Log(c.url)
		wantError(t, r.installFrom(c.url), c.code, c.words)
		r.expectNothingLeft()
	}
}
