package notify

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"
)

const (
	server     = "org.freedesktop.Notifications"
	serverPath = "/org/freedesktop/Notifications"
	// startPatience is for a server that waits for a display. The bus would give it two minutes.
	startPatience = 5 * time.Second
)

// markup leaves quotes alone, since GNOME shows a numbered entity as it is.
var markup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// OnDesktop shows a notice through the session's bus.
func OnDesktop(ctx context.Context, n Notice) error {
	return withDesktop(ctx, func(desktop dbus.BusObject) error { return showOn(ctx, desktop, n) })
}

// HasDesktop reports whether a notice would be shown.
func HasDesktop(ctx context.Context) bool {
	return withDesktop(ctx, func(dbus.BusObject) error { return nil }) == nil
}

// withDesktop connects each time, since the host outlasts logins.
func withDesktop(ctx context.Context, use func(dbus.BusObject) error) error {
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
	if err := findServer(ctx, bus); err != nil {
		return err
	}
	return use(bus.Object(server, serverPath))
}

func showOn(ctx context.Context, desktop dbus.BusObject, n Notice) error {
	var capabilities []string
	if err := desktop.CallWithContext(ctx, server+".GetCapabilities", 0).Store(&capabilities); err != nil {
		return err
	}
	if slices.Contains(capabilities, "body-markup") {
		n.Text = markup.Replace(n.Text)
	}
	const replacesNone, noIcon, usualTime = uint32(0), "", int32(-1)
	return desktop.CallWithContext(ctx, server+".Notify", 0,
		"patchbay", replacesNone, noIcon, n.heading(), n.Text, []string{}, map[string]dbus.Variant{}, usualTime).Err
}

// findServer has the bus start a server if none runs. Buses and systemd have many
// errors for one that is absent or cannot start, and all mean the same here.
func findServer(ctx context.Context, bus *dbus.Conn) error {
	var runs bool
	err := bus.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.NameHasOwner", 0, server).Store(&runs)
	if err != nil || runs {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	const noFlags = uint32(0)
	if bus.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.StartServiceByName", 0, server, noFlags).Err != nil {
		return ErrNoDesktop
	}
	return nil
}
