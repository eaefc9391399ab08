package install_test

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/internal/dev/stuck"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/registry/approval"
	"github.com/patchbay-host/patchbay/registry/install"
)

func TestAListenerMayReadThePlugins(t *testing.T) {
	r := newRig(t)
	var reads atomic.Int32
	stop := r.Registry.Listen(func(registry.Event) {
		if _, err := registry.Ask[install.List](t.Context(), r.Registry, registry.TheOwner, "plugins.list", nil); err != nil {
			t.Error(err)
		}
		reads.Add(1)
	})
	defer stop()
	stuck.Never(t, func() {
		r.install(write(t, t.TempDir(), notes("1", nil)))
		for _, verb := range []string{"disable", "enable", "delete"} {
			check(t, r.manage(verb))
		}
	})
	if reads.Load() == 0 {
		t.Error("nothing was published")
	}
}

func TestAChangeAtTheDiskHoldsUpOnlyOtherChanges(t *testing.T) {
	r := newRig(t)
	r.install(write(t, t.TempDir(), notes("1", nil)))
	disable := func() {
		if err := r.manage("disable"); err != nil {
			t.Error(err)
		}
	}
	stuck.AtDisk(t, r.Store, disable, func() {
		r.expect("1", "active")
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		_, err := registry.Ask[any](ctx, r.Registry, registry.TheOwner, "plugins.enable", map[string]string{"id": "notes"})
		wantError(t, err, abi.Timeout, "")
	})
	r.expect("1", "disabled")
}

func TestChangesInAnyOrderLeaveRunningWhatIsEnabled(t *testing.T) {
	r, dirs := newRig(t), map[string]string{}
	defer r.Approvals.Delegate(func(context.Context, approval.Request) approval.Decision {
		return approval.Decision{Approved: true}
	})()
	ids, verbs := []string{"a", "b"}, []string{"install", "install", "enable", "enable", "disable", "delete", "set"}
	for _, id := range ids {
		dirs[id] = write(t, t.TempDir(), notes("1", guests.Keys{"id": id, "settings": []guests.Keys{{"key": "k"}}}))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		var changes sync.WaitGroup
		for range 6 {
			id, verb := ids[random.IntN(len(ids))], verbs[random.IntN(len(verbs))]
			input := guests.Keys{"id": id}
			switch verb {
			case "install":
				input = guests.Keys{"path": dirs[id]}
			case "set":
				input["settings"] = guests.Keys{"k": "v"}
			}
			changes.Go(func() {
				if err := r.asOwner(verb, input); abi.CodeOf(err) == abi.ProviderFailed {
					t.Error(err) // any other is a refusal, which some orders deserve
				}
			})
		}
		stuck.Never(t, changes.Wait)
		check(t, r.Registry.Settle(t.Context()))
		list, err := registry.Ask[install.List](t.Context(), r.Registry, registry.TheOwner, "plugins.list", nil)
		check(t, err)
		for _, p := range list.Plugins {
			_, err := r.Registry.Invoke(t.Context(), agent, registry.Request{Plugin: p.ID, Operation: "jobs.list"})
			if p.Development || p.Enabled != (p.State == "active") || p.Enabled != (err == nil) {
				t.Fatalf("%+v answers %v", p, err)
			}
		}
		if kept := r.folders("plugins"); len(kept) != len(list.Plugins) {
			t.Fatalf("%d plugins keep %q", len(list.Plugins), kept)
		}
	}
}
