package install_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/dev/stuck"
	"github.com/patchbay-host/patchbay/registry"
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
