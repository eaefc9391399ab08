package main

import (
	"bufio"
	"bytes"
	encoding "encoding/binary"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/patchbay-host/patchbay/bench/hosts"
	"github.com/patchbay-host/patchbay/bench/measure"
	"github.com/patchbay-host/patchbay/bench/must"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
)

// serveEcho returns each frame as it came, until its parent closes standard input.
func serveEcho(path string) {
	listener := must.Get(net.Listen("unix", path))
	go func() {
		conn := must.Get(listener.Accept())
		for reader := bufio.NewReader(conn); ; {
			frame, err := readFrame(reader)
			if err != nil {
				return
			}
			must.Get(conn.Write(frame))
		}
	}()
	_, _ = io.Copy(io.Discard, os.Stdin)
}

// readFrame returns a frame with its length.
func readFrame(reader *bufio.Reader) ([]byte, error) {
	length, err := reader.Peek(4)
	if err != nil {
		return nil, err
	}
	frame := make([]byte, 4+encoding.BigEndian.Uint32(length))
	_, err = io.ReadFull(reader, frame)
	return frame, err
}

// exchange sends request, and says whether the reply is the one expected.
func exchange(path, request, reply string) side {
	conn, err := net.Dial("unix", path)
	for deadline := time.Now().Add(time.Minute); err != nil && time.Now().Before(deadline); conn, err = net.Dial("unix", path) {
		time.Sleep(time.Millisecond)
	}
	must.Do(err)
	frame, reader := append(encoding.BigEndian.AppendUint32(nil, uint32(len(request))), request...), bufio.NewReader(conn)
	return func() string {
		must.Get(conn.Write(frame))
		if got := must.Get(readFrame(reader))[4:]; string(bytes.TrimSpace(got)) != reply {
			return string(got)
		}
		return "as expected"
	}
}

func socket() {
	host := must.Get(hosts.New(*binary))
	defer host.Remove()
	must.Do(host.Start())
	must.Do(host.Install(guests.Folder("minimal", minimalGuest(), guests.Keys{"operations": []guests.Keys{{"id": "ping", "kind": "once"}}})))

	const request = `{"id":"r1","kind":"invoke","desktop":true,"pluginID":"minimal","operationID":"ping","input":{"text":"hello"}}`
	echo := filepath.Join(host.Home, "echo.sock")
	defer child("echo", echo)()
	latency("as expected", 500,
		exchange(host.Socket(), request, `{"id":"r1","kind":"result","value":{}}`), exchange(echo, request, request)).ReportCost("invoke on the socket, p50", "bare echo", 3)

	empty := emptyProgram(host.Home)
	latency("", 10,
		func() string {
			return strings.TrimPrefix(string(must.Get(host.Command("plugin", "send", "minimal", "ping", "--desktop").Output())), "{}\n")
		},
		func() string { return string(must.Get(exec.Command(empty).Output())) }).ReportCost("plugin send, whole process, p50", "empty Go program", 5)
}

// emptyProgram builds one in dir, and returns its path.
func emptyProgram(dir string) string {
	path := filepath.Join(dir, "empty")
	must.Do(exec.Command("go", "build", "-o", path, "./guests/empty").Run())
	return path
}

// try has patchbay load a script and run a turn through it. Node only evaluates the file.
func try() {
	dir := must.Get(os.MkdirTemp("", "pb"))
	defer os.RemoveAll(dir)
	script := filepath.Join(dir, "shout.mjs")
	must.Do(os.WriteFile(script, []byte(`export default { id: "shout", onTurnInput: ({ instruction }) => instruction.toUpperCase() };`), 0o600))
	process := func(wanted string, env []string, argv ...string) side {
		return func() string {
			cmd := exec.Command(argv[0], argv[1:]...)
			cmd.Env = env
			return fmt.Sprint(strings.Contains(string(must.Get(cmd.Output())), wanted))
		}
	}
	ours := process("HELLO", []string{"PATCHBAY_CACHE=" + filepath.Join(dir, "cache")}, *binary, "try", script, "--turn", "hello")
	ours() // to fill the cache
	latency("true", 3, ours, process("", []string{}, must.Get(exec.LookPath("node")), script)).ReportCost("try of a one-line script, p50", "Node", 1)
}

func start() {
	const many = 50
	var sides []side
	resident := make([][]int64, 2)
	for i, count := range []int{many, 1} {
		host := must.Get(hosts.New(*binary))
		defer host.Remove()
		must.Do(host.Start())
		for n := range count {
			must.Do(host.Install(scriptPlugin(fmt.Sprint("script-", n), fmt.Sprintf("const number = %d;\n%s", n, redactingScript))))
		}
		must.Do(host.Stop())
		sides = append(sides, func() string {
			must.Do(host.Start())
			active := slices.DeleteFunc(must.Get(host.Status()).Plugins, func(p hosts.Plugin) bool { return p.State != "active" })
			resident[i] = append(resident[i], must.Get(host.Resident()))
			host.Kill()
			return fmt.Sprint(len(active) == count)
		})
	}
	latency("true", 1, sides[0], sides[1]).ReportCost("Start with 50 JavaScript plugins", "with one", 5)
	each := float64(measure.Percentile(resident[0], 50)-measure.Percentile(resident[1], 50)) / (many - 1) / (1 << 20)
	measure.Report("  memory for each", fmt.Sprintf("%.2f MiB", each), "", "", "at most 1.5 MiB", each <= 1.5)
}
