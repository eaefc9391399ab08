package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/go-github/v93/github"
	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/manifests"
)

const publicHost = "github.com"

// repository is where a release is published. An empty tag means the latest.
type repository struct{ host, owner, name, tag string }

func parseRepository(address string) (repository, error) {
	u, err := url.Parse(address)
	if err != nil || !strings.EqualFold(u.Scheme, "https") || u.Host == "" || u.User != nil || strings.Contains(u.Host, ":") || strings.ContainsAny(address, "?#") {
		// It may hold a password, so it is not quoted.
		return repository{}, abi.Errorf(abi.InvalidInput, "a repository's URL is HTTPS, without credentials, a port, a query or a fragment").
			Next("write https://github.com/OWNER/REPO")
	}
	parts := append(strings.SplitN(strings.Trim(u.Path, "/"), "/", 3), "", "")
	r := repository{host: strings.ToLower(u.Host), owner: parts[0], name: strings.TrimSuffix(parts[1], ".git")}
	if r.host == "www."+publicHost {
		r.host = publicHost
	}
	if tag, tagged := strings.CutPrefix(parts[2], "releases/tag/"); tagged && !strings.Contains(tag, "..") {
		r.tag, parts[2] = tag, ""
	}
	if !manifests.ValidID(r.host) || !validName(r.owner) || !validName(r.name) || !slices.Contains([]string{"", "releases", "releases/latest"}, parts[2]) {
		return r, abi.Errorf(abi.InvalidInput, "%.200q names neither a repository nor a release", address).
			Next("write https://HOST/OWNER/REPO, and add /releases/tag/TAG for one release")
	}
	return r, nil
}

// validName allows what a plugin's id does, after any leading punctuation.
func validName(name string) bool { return manifests.ValidID(strings.TrimLeft(name, "._-")) }

// String is the repository's one name, since GitHub ignores letter case.
func (r repository) String() string {
	return strings.ToLower("https://" + r.host + "/" + r.owner + "/" + r.name)
}

func (r repository) api() string {
	if r.host == publicHost || strings.HasSuffix(r.host, ".ghe.com") {
		return "https://api." + r.host + "/"
	}
	return "https://" + r.host + "/api/v3/"
}

// token returns the owner's gh login for a host, or "".
func (m *Manager) token(ctx context.Context, host string) string {
	ctx, cancel := context.WithTimeout(ctx, m.registry.Limits.GithubAnswer)
	defer cancel()
	gh := exec.CommandContext(ctx, "gh", "auth", "token", "--hostname", host)
	gh.WaitDelay = time.Second
	// From these variables gh answers for any host at all, and a caller may name one.
	gh.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasSuffix(name, "_TOKEN") && host != publicHost && !strings.EqualFold(os.Getenv("GH_HOST"), host)
	})
	printed, err := gh.Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(printed))
}

// hub is a connection to one repository.
type hub struct {
	repository
	api       *github.RepositoriesService
	downloads *http.Client
}

func (m *Manager) connect(r repository, token string) (*hub, error) {
	api, err := url.Parse(strings.TrimSuffix(cmp.Or(m.config.GitHubAPI, r.api()), "/") + "/")
	if err != nil {
		return nil, err
	}
	through := transport{api, token, m.registry.Clock, m.registry.Limits.GithubAnswer}
	c, err := github.NewClient(github.WithTransport(through), github.WithURLs(new(api.String()), nil), github.WithUserAgent("patchbay"))
	if err != nil {
		return nil, err
	}
	return &hub{r, c.Repositories, &http.Client{Transport: through}}, nil
}

// findRelease asks github.com anonymously first. Another host is asked only if
// the owner has logged in to it, so that a caller cannot aim the host elsewhere.
func (m *Manager) findRelease(ctx context.Context, r repository) (*hub, *github.RepositoryRelease, error) {
	ctx, cancel := context.WithTimeout(ctx, m.catalogue.Bounds().Download)
	defer cancel()
	try := func(token string) (*hub, *github.RepositoryRelease, error) {
		h, err := m.connect(r, token)
		if err != nil {
			return nil, nil, err
		}
		release, err := h.release(ctx)
		return h, release, err
	}
	var refusal error = abi.Errorf(abi.PermissionDenied, "gh is not logged in to %s", r.host).Next("the owner can run gh auth login --hostname %s", r.host)
	if r.host == publicHost {
		h, release, err := try("")
		if code := abi.CodeOf(err); code != abi.InvalidInput && code != abi.RateLimited {
			return h, release, err
		}
		refusal = err
	}
	if login := m.token(ctx, r.host); login != "" {
		return try(login)
	}
	return nil, nil, refusal
}

func (h *hub) release(ctx context.Context) (release *github.RepositoryRelease, err error) {
	if h.tag == "" {
		release, _, err = h.api.GetLatestRelease(ctx, h.owner, h.name)
	} else {
		release, _, err = h.api.GetReleaseByTag(ctx, h.owner, h.name, url.PathEscape(h.tag))
	}
	if status(err) != http.StatusNotFound {
		return release, h.explain(err)
	}
	switch _, _, err := h.api.Get(ctx, h.owner, h.name); {
	case status(err) == http.StatusNotFound:
		return nil, abi.Errorf(abi.InvalidInput, "%s does not exist, or is private", h).Next("check its name, or have the owner run gh auth login with access to it")
	case err != nil:
		return nil, h.explain(err)
	case h.tag == "":
		return nil, abi.Errorf(abi.InvalidInput, "%s has no release", h).Next("a draft or a prerelease does not count; name one with /releases/tag/TAG")
	}
	return nil, abi.Errorf(abi.InvalidInput, "%s has no release with the tag %.100q", h, h.tag)
}

func status(err error) int {
	if refusal, ok := errors.AsType[*github.ErrorResponse](err); ok {
		return refusal.Response.StatusCode
	}
	return 0
}

func (h *hub) explain(err error) error {
	limited := abi.Errorf(abi.RateLimited, "the rate limit of %s is used up", h.host)
	if spent, ok := errors.AsType[*github.RateLimitError](err); ok {
		return limited.Next("try again after %s; a gh login raises the limit", spent.Rate.Reset.UTC().Format(time.RFC3339))
	}
	if hasty, ok := errors.AsType[*github.AbuseRateLimitError](err); ok {
		return limited.Next("try again in %s", cmp.Or(hasty.GetRetryAfter(), time.Minute))
	}
	if refusal, ok := errors.AsType[*github.ErrorResponse](err); ok {
		seconds, _ := strconv.ParseUint(refusal.Response.Header.Get("Retry-After"), 10, 16)
		if seconds > 0 || status(err) == http.StatusTooManyRequests {
			return limited.Next("try again in %s", cmp.Or(time.Duration(seconds)*time.Second, time.Minute))
		}
	}
	switch {
	case err == nil:
		return nil
	case status(err) == http.StatusUnauthorized:
		return abi.Errorf(abi.PermissionDenied, "%s refused the gh login", h.host).Next("the owner can run gh auth login --hostname %s", h.host)
	}
	return fmt.Errorf("%s: %w", h, err)
}
