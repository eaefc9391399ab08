package console

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/plugins"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/install"
)

// installs are those that began at this console, and have not ended.
type installs struct {
	mu  sync.Mutex
	all []*progress
}

type progress struct {
	ID, Source string
	install.Step
	cancel context.CancelCauseFunc
}

// Installs returns each as it stands now.
func (v *view) Installs() (now []progress) {
	in := &v.console.installs
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, p := range in.all {
		now = append(now, *p)
	}
	return now
}

// change edits the installs, and has the pages show that.
func (c *Console) changeInstalls(edit func(all []*progress) []*progress) {
	defer c.changed()
	c.installs.mu.Lock()
	defer c.installs.mu.Unlock()
	c.installs.all = edit(c.installs.all)
}

var errInstallCancelled = errors.New("the install was cancelled")

func (c *Console) cancelInstall(r *http.Request) (string, error) {
	c.changeInstalls(func(all []*progress) []*progress {
		if at := slices.IndexFunc(all, func(p *progress) bool { return p.ID == r.PostFormValue("id") }); at >= 0 {
			all[at].cancel(errInstallCancelled)
		}
		return all
	})
	return "", nil
}

// install answers once its request waits for approval. The call goes on after
// that, since a request is withdrawn when its caller leaves.
func (c *Console) install(r *http.Request) (string, error) {
	typed := r.PostFormValue("source")
	source, err := sourceOf(typed)
	if err != nil {
		return "", err
	}
	request, err := c.request("plugins.installSteps", source)
	if err != nil {
		return "", err
	}
	waiting, ended := make(chan struct{}), make(chan error, 1)
	c.tasks.Go(func() { ended <- c.follow(typed, request, sync.OnceFunc(func() { close(waiting) })) })
	select {
	case <-waiting:
		return "/", nil
	case err := <-ended:
		return "", err
	}
}

// follow runs an install, and shows its steps. A failure after the form has had its answer becomes a notice.
func (c *Console) follow(source string, request registry.Request, waits func()) error {
	ctx, cancel := context.WithCancelCause(c.ctx)
	defer cancel(nil)
	p := &progress{ID: rand.Text(), Source: source, cancel: cancel}
	c.changeInstalls(func(all []*progress) []*progress { return append(all, p) })
	defer c.changeInstalls(func(all []*progress) []*progress {
		return slices.DeleteFunc(all, func(other *progress) bool { return other == p })
	})
	answered := false
	err := c.registry.Subscribe(ctx, registry.TheOwner, request, func(value json.RawMessage) error {
		var step install.Step
		err := json.Unmarshal(value, &step)
		c.changeInstalls(func(all []*progress) []*progress {
			p.Step = step
			return all
		})
		if step.Step == "waiting" {
			answered = true
			waits()
		}
		return err
	})
	switch code := abi.CodeOf(err); {
	case err == nil || errors.Is(context.Cause(ctx), errInstallCancelled):
		return nil
	case answered && errors.Is(err, install.ErrSignerChanged), answered && code != abi.PermissionDenied && code != abi.Cancelled:
		c.notify(source+" was not installed: "+explain(err), "")
	}
	return err
}

var repositoryName = regexp.MustCompile(`^(github\.com/)?([^/.~\s][^/.\s]*/[^/\s]+)/?$`)

// sourceOf returns the input of an install for what a person types.
func sourceOf(typed string) (url.Values, error) {
	switch source := localPath(typed); {
	case strings.HasPrefix(source, "/"), strings.HasPrefix(source, plugins.Prefix), strings.HasPrefix(source, "trash:"):
		return url.Values{"path": {source}}, nil
	case strings.Contains(source, "://"):
		return url.Values{"repositoryURL": {source}}, nil
	case repositoryName.MatchString(source):
		return url.Values{"repositoryURL": {repositoryName.ReplaceAllString(source, "https://github.com/$2")}}, nil
	case slices.Contains(plugins.Names(), strings.ToLower(source)):
		return url.Values{"path": {plugins.Prefix + source}}, nil
	}
	return nil, abi.Errorf(abi.InvalidInput, "%.200q is neither owner/repo, an address, nor a path that begins with / or ~/", typed)
}

type builtinPlugin struct{ ID, Source, Description string }

// builtins returns those that come with patchbay, and are not among installed.
func builtins(installed []any) (others []builtinPlugin, _ error) {
	for _, name := range plugins.Names() {
		p := builtinPlugin{Source: plugins.Prefix + name}
		if _, err := pick(installed, "plugin", p.Source, "source"); err == nil {
			continue
		}
		folder, err := plugins.Open(name)
		if err != nil {
			return nil, err
		}
		manifest, err := fs.ReadFile(folder, manifests.FileName)
		if err := errors.Join(err, json.Unmarshal(manifest, &p)); err != nil {
			return nil, err
		}
		others = append(others, p)
	}
	return others, nil
}
