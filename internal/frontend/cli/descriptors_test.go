package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"net"
	"net/http"
	"os"
	"os/exec"
	"testing"

	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/internal/frontend/control"
	"github.com/patchbay-host/patchbay/sdk/client"
)

func TestIdleConnectionsLeaveDescriptorsForOthers(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, stop := context.WithTimeout(t.Context(), patience)
	defer stop()
	home, err := os.MkdirTemp("", "pb") // short, for the sockets' sake
	check(err)
	defer os.RemoveAll(home)
	const serve = `ulimit -n 256 && exec patchbay serve --board-listen $0 --discovery-listen $0 --console-listen $0 --mtp-sim "$PATCHBAY_HOME/sim"`
	host := exec.CommandContext(ctx, "sh", "-c", serve, "127.0.0.1:0")
	host.Env = append(os.Environ(), "HOME="+home, "PATCHBAY_HOME="+home, "PATCHBAY_CACHE="+guests.CacheDir())
	output, err := host.StdoutPipe()
	check(err)
	check(host.Start())
	defer func() {
		stop()
		_ = host.Wait()
	}()
	_, err = bufio.NewReader(output).ReadString('\n')
	check(err)

	ask := func(socket, operation string, output any) {
		t.Helper()
		c, err := client.Dial(ctx, socket)
		check(err)
		defer c.Close()
		check(c.Invoke(ctx, client.Desktop(), client.Host, operation, json.RawMessage("{}"), output))
	}
	clients, owner := control.ClientSocket(home), control.OwnerSocket(home)
	var status struct{ BoardAddress, ConsoleAddress string }
	ask(clients, "host.status", &status)

	for _, listener := range [][2]string{{"unix", clients}, {"unix", owner}, {"tcp", status.BoardAddress}, {"tcp", status.ConsoleAddress}} {
		for range 100 { // which every system's listen queue holds
			conn, err := net.Dial(listener[0], listener[1])
			check(err)
			defer conn.Close()
		}
	}
	for _, address := range []string{status.BoardAddress, status.ConsoleAddress} {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/", nil)
		check(err)
		response, err := http.DefaultClient.Do(request)
		check(err)
		check(response.Body.Close())
	}
	ask(clients, "host.status", nil)
	ask(owner, "jobs.list", nil)
}
