// Command usb compares patchbay with libmtp's tools on the same transfers. It
// runs inside scripts/usb-rig, whose emulation measures CPU and not USB, so
// only its ratios mean anything.
package main

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/patchbay-host/patchbay/bench/hosts"
)

const (
	largeBytes  = 256 << 20
	smallFiles  = 500
	listedFiles = 5000
)

type object = map[string]any

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// rig is one host, and the folder behind the responder's SD card.
type rig struct {
	host      *hosts.Host
	sd, local string
	growth    int64 // the most that the host's memory grew in any timed work
}

// ours times work from claiming the device, as libmtp's tools must on each run.
func (r *rig) ours(work func()) time.Duration {
	before, began, done := must(r.host.Resident()), time.Now(), make(chan struct{})
	go func() {
		defer close(done)
		check(r.host.Ask("devices.connect", nil, nil))
		work()
	}()
	for {
		select {
		case <-done:
			took := time.Since(began)
			check(r.host.Ask("devices.release", nil, nil))
			return took
		case <-time.After(200 * time.Millisecond):
			r.growth = max(r.growth, must(r.host.Resident())-before)
		}
	}
}

func libmtp(tool string, args ...string) (string, time.Duration) {
	began := time.Now()
	output := must(exec.Command(tool, args...).CombinedOutput())
	return string(output), time.Since(began)
}

// take checks that a file arrived whole, and removes it.
func take(path string, want []byte) {
	if !bytes.Equal(must(os.ReadFile(path)), want) {
		panic(path + " differs from its source")
	}
	check(os.Remove(path))
}

func report(work string, ours, theirs time.Duration, target float64) {
	ratio, verdict := float64(theirs)/float64(ours), "met"
	if ratio < target {
		verdict = "MISSED"
	}
	fmt.Printf("%-36s %8.1f s  %-30s %-14s %-14s %s\n", work, ours.Seconds(), fmt.Sprintf("libmtp %.1f s", theirs.Seconds()),
		fmt.Sprintf("%.2f× faster", ratio), fmt.Sprintf("%g× or more", target), verdict)
}

func main() {
	r := &rig{host: must(hosts.New(os.Args[1])), sd: os.Getenv("RIG_SD"), local: must(os.MkdirTemp("", "local"))}
	defer r.host.Remove()
	check(r.host.Start())
	r.ours(func() { must(r.host.SDCard()) }) // both sides warm up
	libmtp("mtp-folders")
	r.large()
	r.small()
	r.list()
}

func (r *rig) large() {
	content := make([]byte, largeBytes)
	for block := range slices.Chunk(content, 1<<20) { // each block differs, and emulated randomness is slow
		rand.Read(block[:4096])
	}
	local, remote := filepath.Join(r.local, "large.bin"), filepath.Join(r.sd, "large.bin")
	check(os.WriteFile(local, content, 0o600))
	r.growth = 0
	ours := r.ours(func() { check(r.host.Transfer(object{"source": local, "destination": "/large.bin"})) })
	take(remote, content)
	_, theirs := libmtp("mtp-sendfile", local, "/")
	report("256 MiB up, in the USB rig", ours, theirs, 1.5)

	check(os.Remove(local))
	ours = r.ours(func() {
		check(r.host.Transfer(object{"direction": "download", "source": "/large.bin", "destination": local}))
	})
	take(local, content)
	listing, _ := libmtp("mtp-files")
	_, theirs = libmtp("mtp-getfile", regexp.MustCompile(`File ID: (\d+)`).FindStringSubmatch(listing)[1], local)
	take(local, content)
	take(remote, content)
	report("256 MiB down, in the USB rig", ours, theirs, 1.5)
	fmt.Printf("  the host's memory grew by %d MiB; the target is under 32\n", r.growth>>20)
}

func (r *rig) small() {
	folder, files := filepath.Join(r.local, "small"), map[string][]byte{}
	check(os.Mkdir(folder, 0o700))
	var arguments []string
	for i := range smallFiles {
		name := fmt.Sprintf("%03d.bin", i)
		files[name] = bytes.Repeat([]byte(name+" "), 512)
		check(os.WriteFile(filepath.Join(folder, name), files[name], 0o600))
		arguments = append(arguments, "--sendfile", filepath.Join(folder, name)+",/")
	}
	ours := r.ours(func() { check(r.host.Transfer(object{"kind": "folder", "source": folder, "destination": "/small"})) })
	for name, content := range files {
		take(filepath.Join(r.sd, "small", name), content)
	}
	_, theirs := libmtp("mtp-connect", arguments...)
	for name, content := range files {
		take(filepath.Join(r.sd, name), content)
	}
	report("500 files of 4 KiB up", ours, theirs, 1)
}

func (r *rig) list() {
	for i := range listedFiles {
		check(os.WriteFile(filepath.Join(r.sd, "small", fmt.Sprint(i, ".bin")), nil, 0o600))
	}
	listed := 0
	ours := r.ours(func() {
		storage := must(r.host.SDCard())
		for listed < listedFiles {
			var page struct{ Files []object }
			check(r.host.Ask("files.list", object{"storageId": storage, "path": "/small", "offset": listed, "limit": 200}, &page))
			if listed += len(page.Files); len(page.Files) == 0 {
				panic("patchbay's listing is short")
			}
		}
	})
	listing, theirs := libmtp("mtp-files")
	if strings.Count(listing, "File ID:") != listed {
		panic("the listings differ")
	}
	report("Listing 5,000 files", ours, theirs, 1)
}
