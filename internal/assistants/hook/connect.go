package hook

import (
	"context"
	"errors"
	"fmt"

	"github.com/patchbay-host/patchbay/internal/assistants/translate"
	"github.com/patchbay-host/patchbay/internal/guard/required"
	"github.com/patchbay-host/patchbay/internal/wiring/launch"
	"github.com/patchbay-host/patchbay/sdk/client"
)

var errHomeGone = errors.New("its home is gone")

// connect returns a connection to the host, which it starts if need be. It calls
// beforeWaiting unless one answers at once.
func (inv invocation) connect(ctx context.Context, e *translate.Event, beforeWaiting func()) (*client.Client, error) {
	host, err := client.Dial(context.WithoutCancel(ctx), inv.socket)
	if err == nil {
		return host, nil
	}
	home, canStart := launch.HomeOf(inv.socket)
	// The start of a session is the time to start a host. Its end is not.
	isNeeded := !e.GuardsNothing() || canStart && e.State == "started"
	switch {
	case !launch.IsDown(err):
		return nil, fmt.Errorf("the host cannot be reached: %w", err)
	case inv.hasLostItsHome():
		return nil, fmt.Errorf("this was not checked, since %w (%s). To guard this machine, run patchbay setup. "+
			"To go without, run patchbay hooks uninstall, or take patchbay's hooks out of the assistant's settings",
			errHomeGone, home)
	case !isNeeded, !canStart && !inv.mayBeRequired():
		return nil, launch.ErrNoHost
	}
	beforeWaiting()
	host, err = launch.Connect(ctx, inv.socket)
	if errors.Is(err, launch.ErrNoHost) && !canStart {
		err = fmt.Errorf("%w, and none can be started from here; start one with patchbay serve where its home is", err)
	}
	return host, err
}

// hasLostItsHome holds for an installed hook that finds neither a home nor what a sandbox is given of one.
func (inv invocation) hasLostItsHome() bool {
	_, isHome := launch.HomeOf(inv.socket)
	return inv.isNamed && !isHome && required.HasLostFolder(inv.socket)
}

// mayBeRequired reports whether some plugin is, or the mark that would say so has gone with its folder.
func (inv invocation) mayBeRequired() bool {
	_, isHome := launch.HomeOf(inv.socket)
	return required.Any(inv.socket) || (inv.isNamed || isHome) && required.HasLostFolder(inv.socket)
}
