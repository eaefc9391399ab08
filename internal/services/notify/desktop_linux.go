package notify

import (
	"context"
	"errors"
	"html"
	"slices"

	"github.com/godbus/dbus/v5"
)

const (
	server     = "org.freedesktop.Notifications"
	serverPath = "/org/freedesktop/Notifications"
	noServer   = "org.freedesktop.DBus.Error.ServiceUnknown"
)

// OnDesktop shows a notice through the session's bus. It connects each time,
// since the host outlasts logins.
func OnDesktop(ctx context.Context, n Notice) error {
	bus, err := dbus.SessionBusPrivateNoAutoStartup(dbus.WithContext(ctx))
	if err != nil {
		return ErrNoDesktop
	}
	defer bus.Close()
	if err := bus.Auth(nil); err != nil {
		return err
	}
	if err := bus.Hello(); err != nil {
		return err
	}
	desktop := bus.Object(server, serverPath)
	var capabilities []string
	err = desktop.CallWithContext(ctx, server+".GetCapabilities", 0).Store(&capabilities)
	if refusal, ok := errors.AsType[dbus.Error](err); ok && refusal.Name == noServer {
		return ErrNoDesktop
	}
	if err != nil {
		return err
	}
	if slices.Contains(capabilities, "body-markup") {
		n.Text = html.EscapeString(n.Text)
	}
	const replacesNone, noIcon, usualTime = uint32(0), "", int32(-1)
	return desktop.CallWithContext(ctx, server+".Notify", 0,
		"patchbay", replacesNone, noIcon, n.heading(), n.Text, []string{}, map[string]dbus.Variant{}, usualTime).Err
}
