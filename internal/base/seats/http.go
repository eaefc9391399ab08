package seats

import (
	"net"
	"net/http"
	"sync"
)

// ForHTTP returns the ConnState of a server that keeps at most size connections.
func ForHTTP(size int) func(net.Conn, http.ConnState) {
	pool := New(size)
	var seated sync.Map // of *Seat, by connection
	return func(conn net.Conn, state http.ConnState) {
		if state == http.StateNew {
			hangUp := func() { _ = conn.Close() }
			if seat := pool.Take(hangUp); seat != nil {
				seated.Store(conn, seat)
			} else {
				hangUp()
			}
			return
		}
		found, ok := seated.Load(conn)
		if !ok {
			return
		}
		switch seat := found.(*Seat); state {
		case http.StateActive:
			seat.Use(size)
		case http.StateIdle:
			seat.Rest()
		default:
			seat.Leave()
			seated.Delete(conn)
		}
	}
}
