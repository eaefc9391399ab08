package host_test

import (
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"go.uber.org/goleak"
)

// footprint is the live Go heap, and the address space outside it, where
// guests' memories and compiled code are. Only Linux shows the second.
func footprint(t *testing.T) (heap, mapped int) {
	for range 3 { // compiled code is unmapped by finalizers
		debug.FreeOSMemory()
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	if statm, err := os.ReadFile("/proc/self/statm"); err == nil {
		pages, _ := strconv.Atoi(strings.Fields(string(statm))[0])
		mapped = pages * os.Getpagesize()
	}
	t.Logf("heap %d KiB, address space %d MiB", stats.HeapAlloc>>10, mapped>>20)
	return int(stats.HeapAlloc), mapped
}

func TestSoakMemoryStaysFlatOver100000Hooks(t *testing.T) {
	r := newRig(t, nil)
	// The guest is given 16 MiB, and a leak of 100 bytes a hook would exhaust that.
	r.load(guests.Folder("p", guests.Build(t, "./examples/demo/brevity"), keys{"hooks": []string{"onTurnInput"}, "limits": keys{"memoryMiB": 16}}), host.Options{})
	text := strings.Repeat("x", 1024)
	run := func(hooks int) {
		for range hooks {
			r.turn(text, text+" Answer in two lines.", "p:rewrote")
		}
	}
	run(5000)
	before, _ := footprint(t)
	run(100_000)
	if after, _ := footprint(t); after-before > mib {
		t.Errorf("the host's heap grew by %d KiB", (after-before)>>10)
	}
	r.equal(r.status("p").Restarts, 0)
}

func TestSoakLoadingAndUnloadingLeavesNothingBehind(t *testing.T) {
	r := newRig(t, nil)
	folder := guests.Puppet(t, "p", script{"onConnect": "every 1000", "probe": "", "onTurnInput": "count"}, nil)
	cycle := func(times int) {
		for range times {
			r.load(folder, host.Options{})
			r.turn("text", "1", "p:rewrote")
			r.check(r.Host.Unload("p"))
		}
	}
	cycle(5)
	running := goleak.IgnoreCurrent()
	heap, mapped := footprint(t)
	cycle(200)
	goleak.VerifyNone(t, running)
	// Each cycle maps 64 MiB of memory and some 10 MiB of code.
	if heapAfter, mappedAfter := footprint(t); heapAfter-heap > 2*mib || mappedAfter-mapped > 1024*mib {
		t.Errorf("the heap grew by %d KiB, and the address space by %d MiB", (heapAfter-heap)>>10, (mappedAfter-mapped)>>20)
	}
}
