package wire

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync"
)

// ServeTCP answers boards on listener until ctx ends, and then closes it.
func (s *Server) ServeTCP(ctx context.Context, listener net.Listener) error {
	crowd := &crowd{limit: s.limits.BoardConnections, open: map[string]int{}}
	server := &http.Server{
		Handler:        s.routes,
		ReadTimeout:    s.limits.BoardRead,
		WriteTimeout:   s.limits.BoardExchange,
		MaxHeaderBytes: s.limits.BoardRequestBytes,
		BaseContext:    func(net.Listener) context.Context { return ctx },
		ConnState:      crowd.count,
		ErrorLog:       slog.NewLogLogger(s.config.Registry.Log.Handler(), slog.LevelWarn),
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	err := server.Serve(listener)
	_ = server.Close()
	if crowd.all.Wait(); ctx.Err() != nil {
		return nil
	}
	return err
}

// crowd keeps one address on the network from holding every file descriptor.
type crowd struct {
	limit int
	all   sync.WaitGroup
	mu    sync.Mutex
	open  map[string]int
}

func (c *crowd) count(conn net.Conn, state http.ConnState) {
	if state != http.StateNew && state != http.StateClosed {
		return
	}
	source, _, _ := net.SplitHostPort(conn.RemoteAddr().String())
	c.mu.Lock()
	defer c.mu.Unlock()
	if state == http.StateClosed {
		if c.open[source]--; c.open[source] == 0 {
			delete(c.open, source)
		}
		c.all.Done()
		return
	}
	c.all.Add(1)
	if c.open[source]++; c.open[source] > c.limit && !net.ParseIP(source).IsLoopback() {
		_ = conn.Close()
	}
}
