// Package control serves the socket protocol of docs/socket.md. It only
// translates: each request becomes a call of the registry, as the one principal
// that the socket stands for.
package control

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// Client is the principal of everyone on control.sock, who cannot be told apart.
var Client = &registry.Principal{Kind: manifests.Client}

// ClientSocket is where a home's host answers clients.
func ClientSocket(home string) string { return client.Socket(home) }

// OwnerSocket is where a home's host answers its owner.
func OwnerSocket(home string) string { return filepath.Join(home, "owner.sock") }

// CheckPath refuses a path that is too long to be a socket's address.
func CheckPath(path string) error {
	if limit := len(syscall.RawSockaddrUnix{}.Path) - 1; len(path) > limit {
		return fmt.Errorf("%s is too long for a socket: it has %d bytes, and this system allows %d; set PATCHBAY_HOME to a shorter path", path, len(path), limit)
	}
	return nil
}

// Server answers on one socket.
type Server struct {
	registry *registry.Registry
	caller   *registry.Principal
	version  string
	listener net.Listener
	seats    chan struct{}
	ctx      context.Context
	stop     context.CancelCauseFunc
	serving  sync.WaitGroup

	frameBytes, requests, backlogBytes int
	stall                              time.Duration
}

// Listen answers at path as caller, for a host of that version. The home's lock
// must be held, which is what makes a socket that is there already a stale one.
func Listen(r *registry.Registry, path string, caller *registry.Principal, version string) (*Server, error) {
	listener, err := listen(path)
	if err != nil {
		return nil, err
	}
	c := r.Catalogue
	s := &Server{
		registry: r, caller: caller, version: version, listener: listener, seats: make(chan struct{}, c.Bounds().SocketClients),
		frameBytes: c.Bounds().FrameBytes, requests: c.Bounds().SocketRequests,
		backlogBytes: c.Bounds().SocketBacklogBytes, stall: c.Bounds().SocketStall,
	}
	s.ctx, s.stop = context.WithCancelCause(context.Background())
	s.serving.Go(s.accept)
	return s, nil
}

func listen(path string) (net.Listener, error) {
	if err := CheckPath(path); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() != fs.ModeSocket {
		return nil, fmt.Errorf("%s is not a socket; move it away", path)
	}
	_ = os.Remove(path) // if it stays, listening says so
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// Close removes the socket, fails the running requests and waits for them.
func (s *Server) Close() {
	_ = s.listener.Close()
	s.stop(abi.Errorf(abi.OperationUnavailable, "the host is shutting down"))
	s.serving.Wait()
}

// acceptPause lets a shortage of file descriptors pass.
const acceptPause = 50 * time.Millisecond

func (s *Server) accept() {
	for {
		conn, err := s.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			s.registry.Log.Warn("a connection could not be accepted", "error", err)
			time.Sleep(acceptPause)
			continue
		}
		select {
		case s.seats <- struct{}{}:
			s.serving.Go(func() {
				s.serve(conn.(*net.UnixConn))
				<-s.seats
			})
		default:
			_, _ = conn.Write(encodeError("", abi.Errorf(abi.RateLimited, "the socket has %d connections already", cap(s.seats)).Next("close some")))
			_ = conn.Close()
		}
	}
}
