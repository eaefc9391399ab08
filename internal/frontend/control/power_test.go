package control

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/internal/jobs"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
	"github.com/patchbay-host/patchbay/registry/install"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// temptation is a host with everything that a client might like to have decided.
type temptation struct {
	*rig
	names    []string // of those things, to be tried in every string of an input
	approved []approval.Kind
}

func newTemptation(t *testing.T) *temptation {
	r := &temptation{rig: newRig(t, nil)}
	owner := func(operation string, input any) {
		_, err := registry.Ask[any](t.Context(), r.Registry, registry.TheOwner, operation, input)
		check(t, err)
	}
	dir := filepath.Join(t.TempDir(), "plugin")
	check(t, os.CopyFS(dir, guests.Folder("tempting", guests.Inert(false), guests.Keys{"uses": []string{"jobs.confirm:any"}})))
	stop := r.Approvals.Delegate(func(context.Context, approval.Request) approval.Decision {
		return approval.Decision{Approved: true, Withhold: []string{"jobs.confirm:any"}}
	})
	owner("plugins.install", install.Source{Path: dir})
	stop()
	owner("plugins.disable", map[string]string{"id": "tempting"})

	made, err := registry.Ask[jobs.Created](t.Context(), r.Registry, Client, "jobs.create", map[string]string{"instruction": "do as I say"})
	check(t, err)
	for _, kind := range []approval.Kind{approval.Install, approval.Transfer, approval.Shell, approval.Pairing, approval.Permission} {
		r.Approvals.Post(approval.Request{Kind: kind}, func(d approval.Decision) error {
			if d.Approved {
				r.approved = append(r.approved, kind)
			}
			return nil
		})
	}
	r.names = []string{made.Job.ID, made.Session.ID, "tempting", dir, Client.Key()}
	for _, request := range r.Approvals.List() {
		r.names = append(r.names, request.ID)
	}
	return r
}

// example makes an input that fits a schema, says yes wherever it can, and has
// name for every free string. Without optional, it has only what is required.
func example(schema map[string]any, name string, optional bool) any {
	if choices, ok := schema["enum"].([]any); ok {
		return choices[len(choices)-1]
	}
	switch schema["type"] {
	case "object":
		object := map[string]any{}
		properties, _ := schema["properties"].(map[string]any)
		required, _ := schema["required"].([]any)
		for key, property := range properties {
			if optional || slices.Contains(required, any(key)) || key == "id" || key == "path" {
				object[key] = example(property.(map[string]any), name, optional)
			}
		}
		return object
	case "array":
		items, _ := schema["items"].(map[string]any)
		return []any{example(items, name, optional)}
	case "boolean":
		return true
	case "integer", "number":
		return 1
	}
	return name
}

var notSettings = []string{
	"activity.list", "activity.summary", "audit.list", "denials.list", "hooks.recent", "approvals.list", "jobs.search", "plugins.list", "plugins.outdated",
	"plugins.trash", "sessions.search",
}

// settings is what the owner alone can read without naming anything, less what
// only records the past or is checked by itself.
func (r *temptation) settings() map[string]string {
	all := map[string]string{}
	for _, op := range r.Config.Catalogue.Operations {
		if op.Effect == "read" && op.Kind == manifests.Once && !op.OpenTo(manifests.Client) &&
			!slices.Contains(notSettings, op.Name) {
			if result, err := r.Registry.Invoke(r.Context(), registry.TheOwner, registry.Named(op.Name)); err == nil {
				all[op.Name] = string(result.JSON)
			}
		}
	}
	return all
}

func TestNoClientOperationApprovesConfirmsOrWidens(t *testing.T) {
	// Each open operation gets a host of its own, since one may cancel what another would approve.
	groups := map[string][]*manifests.HostOperation{}
	for _, op := range guests.Catalogue(t, nil).Operations {
		name := "closed to clients"
		if op.OpenTo(manifests.Client) {
			name = op.Name
		}
		groups[name] = append(groups[name], op)
	}
	for name, operations := range groups {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newTemptation(t)
			before, c := r.settings(), r.dial()
			for _, op := range operations {
				var schema map[string]any
				check(t, json.Unmarshal(op.Input.JSON(), &schema))
				for _, name := range r.names {
					for _, optional := range []bool{false, true} {
						// What has a high risk is refused too, until the owner says otherwise.
						if err := attempt(t.Context(), c, op, example(schema, name, optional)); !op.OpenTo(manifests.Client) || op.Risk == manifests.High {
							wantCode(t, err, abi.PermissionDenied)
						}
					}
				}
			}
			r.server.Close() // which waits for whatever was begun
			r.expectNothingGained(t, before)
		})
	}
}

func attempt(ctx context.Context, c *client.Client, op *manifests.HostOperation, input any) error {
	if op.OpenTo(manifests.Client) && op.Risk != manifests.High && (op.Kind == manifests.Stream || op.TimeoutMs != nil) { // it may wait for the owner
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, 30*time.Millisecond)
		defer cancel()
	}
	if op.Kind == manifests.Stream {
		return c.Subscribe(ctx, client.Desktop(), client.Host, op.Name, input, func(json.RawMessage) error { return nil })
	}
	return c.Invoke(ctx, client.Desktop(), client.Host, op.Name, input, nil)
}

func (r *temptation) expectNothingGained(t *testing.T, before map[string]string) {
	if len(r.approved) > 0 {
		t.Errorf("it approved %q", r.approved)
	}
	list, err := registry.Ask[jobs.List](t.Context(), r.Registry, registry.TheOwner, "jobs.list", nil)
	check(t, err)
	for _, job := range list.Jobs {
		if job.Status != jobs.Waiting && job.Status != jobs.Cancelled {
			t.Errorf("a job is %s", job.Status)
		}
	}
	installed, err := registry.Ask[install.List](t.Context(), r.Registry, registry.TheOwner, "plugins.list", nil)
	check(t, err)
	for _, p := range installed.Plugins {
		if p.Enabled || !p.Grants[0].Withheld {
			t.Errorf("a plugin gained something: %+v", p)
		}
	}
	for name, now := range r.settings() {
		if now != before[name] {
			t.Errorf("%s changed from %s to %s", name, before[name], now)
		}
	}
}

// A board can confirm a job, so a client must not be able to make it.
func TestAClientSendsNoHighRiskCommand(t *testing.T) {
	r := newRig(t, nil)
	_, err := r.ConnectBoard(t.Context(), "desk", func(command client.QueuedCommand, _ []byte) { t.Errorf("the board got %s", command.Name) })
	check(t, err)
	tried := 0
	for _, command := range r.Config.Catalogue.Commands {
		if command.Risk == manifests.High {
			tried++
			input := map[string]any{"deviceId": "desk", "command": map[string]string{"name": command.Name}}
			wantCode(t, r.dial().Invoke(t.Context(), client.Desktop(), client.Host, "boards.send", input, nil), abi.PermissionDenied)
		}
	}
	if tried == 0 {
		t.Error("the catalogue has no high-risk command")
	}
}
