package console

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/jobs"
	"github.com/patchbay-host/patchbay/registry"
)

// reply is one line of the answer to a form.
type reply struct {
	Next  string     `json:"next,omitempty"` // a page to go to
	Call  string     `json:"call,omitempty"` // the id by which to stop what has begun
	Value string     `json:"value,omitempty"`
	Error *abi.Error `json:"error,omitempty"`
}

func (r reply) send(w http.ResponseWriter) error {
	w.Header().Set("Content-Type", "application/x-ndjson")
	if r.Error != nil { // it may quote a plugin
		r.Error = &abi.Error{Code: r.Error.Code, Message: show(r.Error.Message), NextAction: show(r.Error.NextAction)}
	}
	return send(w, string(registry.MustEncode(r))+"\n")
}

// action handles a form. Act returns the page to go to, or "" to stay. It works
// on the console's context, not the request's, so that it outlasts the page.
func (c *Console) action(act func(*http.Request) (next string, err error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		next, err := "", r.ParseForm()
		if err == nil {
			next, err = act(r)
		}
		c.noticeIfLeft(r, err)
		_ = reply{Next: next, Error: advise(err)}.send(w) // the page may have gone
	}
}

func (c *Console) request(operation string, form url.Values) (request registry.Request, err error) {
	request.Operation = operation
	if entry := c.registry.Catalogue.Operation(operation); entry != nil { // or the registry refuses
		request.Input, err = inputOf(entry.Input, form)
	}
	return request, err
}

func (c *Console) invoke(ctx context.Context, operation string, form url.Values) (json.RawMessage, error) {
	request, err := c.request(operation, form)
	if err != nil {
		return nil, err
	}
	result, err := c.registry.Invoke(ctx, registry.TheOwner, request)
	return result.JSON, err
}

// do calls a host operation, which leaving the page does not cancel.
func (c *Console) do(r *http.Request) (string, error) {
	operation := r.PathValue("operation")
	for name, clean := range typedFields[operation] {
		if r.PostForm.Has(name) {
			r.PostForm.Set(name, clean(r.PostForm.Get(name)))
		}
	}
	_, err := c.invoke(c.ctx, operation, r.PostForm)
	c.changed()
	return "", err
}

// changed has every open page look again.
func (c *Console) changed() { c.registry.Publish(registry.Event{Topic: changedHere}) }

const changedHere = "consoleChanged"

// allowCall leads to the exceptions that it has made.
func (c *Console) allowCall(r *http.Request) (next string, err error) {
	if _, err := c.invoke(c.ctx, "exceptions.allow", r.PostForm); err != nil {
		return "", err
	}
	return "/activity/exceptions", nil
}

// startJob runs a job in a new session, or in the form's.
func (c *Console) startJob(r *http.Request) (next string, err error) {
	id, err := c.createJob(r.PostForm)
	if err != nil {
		return "", err
	}
	job := url.Values{"id": {id}}
	if _, err := c.invoke(c.ctx, "jobs.confirm", job); err != nil {
		// The form still has the instruction, so nothing is left behind to wait.
		_, _ = c.invoke(c.ctx, "jobs.cancel", job)
		_, _ = c.invoke(c.ctx, "jobs.delete", job)
		return "", err
	}
	if r.PostForm.Has("sessionId") {
		return "", nil
	}
	return "/jobs/" + id, nil
}

func (c *Console) createJob(form url.Values) (id string, err error) {
	if form.Has("sessionId") {
		job, err := ask[jobs.Job](c.ctx, c, "jobs.submit", form)
		return job.ID, err
	}
	made, err := ask[jobs.Created](c.ctx, c, "jobs.create", form)
	return made.Job.ID, err
}

// ask is invoke for a caller that reads the answer.
func ask[Out any](ctx context.Context, c *Console, operation string, form url.Values) (out Out, err error) {
	answer, err := c.invoke(ctx, operation, form)
	if err != nil {
		return out, err
	}
	return out, json.Unmarshal(answer, &out)
}

// typedFields has, for an operation, the fields that are not meant exactly as they are typed or pasted.
var typedFields = map[string]map[string]func(string) string{
	"access.change":   {"allow.sourceRoots": localPath, "allow.downloadRoots": localPath, "allow.destinationRoots.path": strings.TrimSpace},
	"host.backup":     {"path": localPath},
	"shell.configure": {"allow": strings.TrimSpace},
}

// localPath takes a path as a person types or pastes it: from ~, or in quotes.
func localPath(typed string) string {
	path := strings.TrimSpace(typed)
	if len(path) > 1 && strings.ContainsAny(path[:1], `"'`) && strings.HasSuffix(path, path[:1]) {
		path = path[1 : len(path)-1]
	}
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		path = home + path[1:]
	}
	return path
}
