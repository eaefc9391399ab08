package console

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/jobs"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

// reply is one line of the answer to a form.
type reply struct {
	Next  string     `json:"next,omitempty"` // a page to go to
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

// action handles a form. Act returns the page to go to, or "" to stay.
func (c *Console) action(act func(*http.Request) (next string, err error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		next, err := "", r.ParseForm()
		if err == nil {
			next, err = act(r)
		}
		_ = reply{Next: next, Error: abi.AsError(err)}.send(w) // the page may have gone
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
	_, err := c.invoke(c.ctx, r.PathValue("operation"), r.PostForm)
	c.changed()
	return "", err
}

// changed has every open page look again.
func (c *Console) changed() { c.registry.Publish(registry.Event{Topic: changedHere}) }

const changedHere = "consoleChanged"

func (c *Console) startJob(r *http.Request) (string, error) {
	answer, err := c.invoke(c.ctx, "jobs.create", r.PostForm)
	if err != nil {
		return "", err
	}
	var made jobs.Created
	if err := json.Unmarshal(answer, &made); err != nil {
		return "", err
	}
	_, err = c.invoke(c.ctx, "jobs.confirm", url.Values{"id": {made.Job.ID}})
	return "/jobs/" + made.Job.ID, err
}

// install answers once its request waits for approval. The call goes on after
// that, since a request is withdrawn when its caller leaves.
func (c *Console) install(r *http.Request) (string, error) {
	source, member := strings.TrimSpace(r.PostFormValue("source")), "path"
	if strings.Contains(source, "://") {
		member = "repositoryURL"
	}
	request, err := c.request("plugins.installSteps", url.Values{member: {source}})
	if err != nil {
		return "", err
	}
	waiting := make(chan error, 1)
	c.tasks.Go(func() {
		answered := false
		err := c.registry.Subscribe(c.ctx, registry.TheOwner, request, func(value json.RawMessage) error {
			var progress struct{ Step string }
			if json.Unmarshal(value, &progress) == nil && progress.Step == "waiting" && !answered {
				answered = true
				waiting <- nil
			}
			return nil
		})
		if code := abi.CodeOf(err); !answered {
			waiting <- err
		} else if err != nil && code != abi.PermissionDenied && code != abi.Cancelled {
			c.notices.add(source + " was not installed: " + err.Error())
			c.changed()
		}
	})
	return "/", <-waiting
}

func (c *Console) operation(r *http.Request) (*manifests.Operation, error) {
	offers, err := c.registry.Offers(registry.Target{})
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(offers, func(o *registry.Offer) bool { return strings.EqualFold(o.ID, r.PathValue("id")) })
	if at < 0 {
		return nil, registry.NotFound("running plugin", r.PathValue("id"))
	}
	op, err := offers[at].Operation(r.PathValue("operation"))
	if err != nil {
		return nil, err
	}
	return &op.Operation, nil
}

// call runs a plugin's operation, and sends each value as it comes.
func (c *Console) call(w http.ResponseWriter, r *http.Request) {
	if err := c.relay(w, r); err != nil {
		_ = reply{Error: abi.AsError(err)}.send(w)
	}
}

func (c *Console) relay(w http.ResponseWriter, r *http.Request) error {
	op, err := c.operation(r)
	if err := cmp.Or(err, r.ParseForm()); err != nil {
		return err
	}
	request := registry.Request{Plugin: r.PathValue("id"), Operation: op.ID}
	if request.Input, err = inputOf(op.InputSchema, r.PostForm); err != nil {
		return err
	}
	// Values go as text, since a browser would round 64-bit integers.
	if op.Kind == manifests.Stream {
		return c.registry.Subscribe(r.Context(), registry.TheOwner, request, func(value json.RawMessage) error {
			return reply{Value: show(string(value))}.send(w)
		})
	}
	result, err := c.registry.Invoke(r.Context(), registry.TheOwner, request)
	if err != nil {
		return err
	}
	var indented bytes.Buffer
	return cmp.Or(json.Indent(&indented, result.JSON, "", "  "), reply{Value: show(indented.String())}.send(w))
}

// notices are the last few failures that no page was waiting to hear of.
type notices struct {
	mu    sync.Mutex
	texts []string
}

func (n *notices) add(text string) {
	const kept = 5
	n.mu.Lock()
	defer n.mu.Unlock()
	n.texts = append(slices.Clone(n.texts[max(len(n.texts)+1-kept, 0):]), text)
}

func (n *notices) list() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.texts
}

func (c *Console) dismissNotices(*http.Request) (string, error) {
	c.notices.mu.Lock()
	defer c.notices.mu.Unlock()
	c.notices.texts = nil
	return "", nil
}
