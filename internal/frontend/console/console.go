// Package console is the owner's web page. It is a front end with no logic of
// its own: pages read through the registry, and forms call operations.
package console

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/patchbay-host/patchbay/internal/base/connlimit"
	"github.com/patchbay-host/patchbay/internal/base/share"
	"github.com/patchbay-host/patchbay/internal/wiring/config"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/registry"
)

//go:embed pages static
var files embed.FS

// Console serves one station's console, until that closes.
type Console struct {
	registry *registry.Registry
	address  string
	gate     *gate
	desk     *desk
	notices  notices
	installs installs
	orders   orders
	calls    sync.Map                // the context.CancelFunc of each call from an operation's page, by an id
	updates  atomic.Pointer[updates] // nil until the owner has looked for some
	ctx      context.Context         // ends when the console stops
	tasks    sync.WaitGroup
}

// Serve starts the console on a loopback address, whose port may be 0.
func Serve(s *station.Station, address string) (*Console, error) {
	if !config.Loopback(address) {
		return nil, fmt.Errorf("the console cannot listen on %q, because it never leaves loopback; use 127.0.0.1:PORT, and ssh -L from elsewhere", address)
	}
	gate, err := newGate(s.Registry, s.Path("console.key"))
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("console: %w", err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	c := &Console{registry: s.Registry, address: listener.Addr().String(), gate: gate, desk: &desk{station: s}, ctx: ctx}
	c.orders.file, c.orders.log = s.Path(ordersFile), s.Registry.Log
	c.noticeDroppedOrders()
	server := &http.Server{
		Handler:           c.routes(),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       time.Minute,
		MaxHeaderBytes:    64 << 10,
		ConnState:         connlimit.ForHTTP(share.DivideDescriptors(s.Registry.Limits.SpareDescriptors).Console),
		ErrorLog:          slog.NewLogLogger(s.Registry.Log.Handler(), slog.LevelWarn),
	}
	c.tasks.Go(func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			s.Registry.Log.Error("the console stopped", "error", err)
		}
	})
	s.SetConsole(func() string { return c.Link("/") })
	s.SetFact("consoleAddress", c.address)
	s.OnClose(func() {
		cancel()
		_ = server.Close() // it fails only if the listener has
		c.tasks.Wait()
	})
	return c, nil
}

// Link returns an address that lets its first visitor in, at a page.
func (c *Console) Link(page string) string {
	return "http://" + c.address + "/enter?key=" + c.gate.invite(page)
}

func (c *Console) routes() http.Handler {
	inside := http.NewServeMux()
	for pattern, page := range map[string]string{
		"/{$}":                      "approvals",
		"/activity":                 "activity",
		"/activity/summary":         "summary",
		"/activity/exceptions":      "exceptions",
		"/activity/always/{call}":   "allow",
		"/checkpoints":              "checkpoints",
		"/checkpoints/{id}":         "checkpoint",
		"/boards":                   "boards",
		"/jobs":                     "jobs",
		"/jobs/{id}":                "job",
		"/sessions":                 "sessions",
		"/sessions/{id}":            "session",
		"/plugins/patchbay":         "operations",
		"/storage/{id}":             "storage",
		"/transfers/{id}":           "transfer",
		"/upkeep":                   "upkeep",
		"/plugins":                  "plugins",
		"/plugins/{id}":             "plugin",
		"/plugins/{id}/{operation}": "operation",
		"/devices":                  "devices",
		"/devices/files":            "files",
		"/access":                   "access",
		"/":                         "missing",
	} {
		inside.Handle("GET "+pattern, c.page(page))
	}
	inside.HandleFunc("GET /events", c.events)
	inside.HandleFunc("GET /board/clip", c.desk.serveClip)
	inside.Handle("POST /board/connect", c.action(c.connectBoard))
	inside.Handle("POST /board/raise", c.action(c.raise))
	inside.Handle("POST /do/{operation}", c.action(c.do))
	inside.Handle("POST /allow", c.action(c.allowCall))
	inside.Handle("POST /jobs", c.action(c.startJob))
	inside.Handle("POST /undo", c.action(c.undo))
	inside.Handle("POST /settings", c.action(c.saveSettings))
	inside.Handle("POST /install", c.action(c.install))
	inside.Handle("POST /install/cancel", c.action(c.cancelInstall))
	inside.Handle("POST /policies/trust", c.action(c.trustPolicy))
	inside.Handle("POST /updates", c.action(c.lookForUpdates))
	inside.Handle("POST /transfers", c.action(c.startTransfer))
	inside.Handle("POST /transfers/confirm", c.action(c.confirmTransfer))
	inside.Handle("POST /transfers/cancel", c.action(c.cancelTransfer))
	inside.Handle("POST /transfers/leave", c.action(c.leavePlan))
	inside.Handle("POST /calls/stop", c.action(c.stopCall))
	inside.Handle("POST /notices/dismiss", c.action(c.dismissNotices))
	inside.HandleFunc("POST /plugins/{id}/{operation}", c.call)

	outside := http.NewServeMux()
	outside.Handle("GET /static/", http.FileServerFS(files))
	outside.HandleFunc("GET /enter", c.gate.enter)
	outside.Handle("/", c.gate.admit(http.MaxBytesHandler(inside, int64(c.registry.Limits.ConsoleFormBytes))))
	return guard(outside)
}

// events tells a page each time that it should look again.
func (c *Console) events(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	// It ends when the page or the console does, and the browser reconnects.
	_ = c.registry.Subscribe(r.Context(), registry.TheOwner, registry.Named("console.watch"), func(json.RawMessage) error {
		return send(w, "retry: 1000\ndata: changed\n\n")
	})
}

func send(w http.ResponseWriter, text string) error {
	if _, err := io.WriteString(w, text); err != nil {
		return err
	}
	return http.NewResponseController(w).Flush()
}
