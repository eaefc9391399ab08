package control

import (
	"io"
	"net"
	"path/filepath"
	"testing"

	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// BenchmarkInvoke compares a call of a WebAssembly plugin with the floor, which
// is the same bytes echoed over a Unix socket.
func BenchmarkInvoke(b *testing.B) {
	r := newRig(b, nil)
	_, err := r.Load(b.Context(), guests.Folder("inert", guests.Inert(false), guests.Keys{"operations": []guests.Keys{{"id": "ping", "kind": "once"}}}), host.Options{})
	check(b, err)
	request := frame(`{"id":"1","kind":"invoke","desktop":true,"pluginID":"inert","operationID":"ping","input":{"n":1}}`)
	roundTrips := func(b *testing.B, conn net.Conn) {
		for answer := make([]byte, 1024); b.Loop(); {
			_, err := conn.Write(request)
			check(b, err)
			_, err = conn.Read(answer)
			check(b, err)
		}
	}
	b.Run("bare echo", func(b *testing.B) {
		listener, err := net.Listen("unix", filepath.Join(r.Config.Home, "echo.sock"))
		check(b, err)
		defer listener.Close()
		go func() {
			if conn, err := listener.Accept(); err == nil {
				_, _ = io.Copy(struct{ io.Writer }{conn}, struct{ io.Reader }{conn})
				_ = conn.Close()
			}
		}()
		conn, err := net.Dial("unix", listener.Addr().String())
		check(b, err)
		defer conn.Close()
		roundTrips(b, conn)
	})
	b.Run("frames", func(b *testing.B) { roundTrips(b, r.wire()) })
	b.Run("client", func(b *testing.B) {
		for c := r.dial(); b.Loop(); {
			check(b, c.Invoke(b.Context(), client.Desktop(), "inert", "ping", map[string]int{"n": 1}, nil))
		}
	})
}
