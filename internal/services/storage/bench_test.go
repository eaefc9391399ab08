package storage_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/patchbay-host/patchbay/host"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
)

func BenchmarkSet(b *testing.B) {
	for _, keys := range []int{100, 4000} {
		b.Run(fmt.Sprint(keys, " keys"), func(b *testing.B) {
			r, caller := newRig(b, "", nil), plugin("p")
			r.fill(caller, keys)
			for b.Loop() {
				r.check(r.set(caller, "key1", "value"))
			}
		})
	}
}

const guard = `export default {
	onToolCall({ bridge }) {
		const { value = 0 } = bridge.call("storage.get", { key: "calls" });
		bridge.call("storage.set", { key: "calls", value: value + 1 });
		return { decision: "deny", reason: "counted" };
	},
};`

const neighbour = `export default {
	operations: {
		flood({ operation, input }, { bridge }) {
			const repeat = async () => { for (;;) await bridge.request(operation, input); };
			for (let i = 0; i < 32; i++) repeat();
			return {};
		},
	},
};`

// BenchmarkGuard times a guard that reads and writes storage in each call, beside
// a plugin with 4,000 keys that keeps 32 calls in flight.
func BenchmarkGuard(b *testing.B) {
	const writes, reads = `{"operation":"storage.set","input":{"key":"key1","value":%d}}`, `{"operation":"storage.keys","input":{"prefix":"%d"}}`
	for _, c := range []struct {
		name, flood string
		busyCores   int
	}{
		{"alone", "", 0},
		{"beside writes", writes, 0},
		{"beside reads", reads, 0},
		{"beside writes and busy cores", writes, runtime.NumCPU()},
	} {
		b.Run(c.name, func(b *testing.B) {
			guests.NeedEngine(b)
			r := newRig(b, b.TempDir(), nil)
			r.load("guard", guard, guests.Keys{"hooks": []string{"onToolCall"}})
			r.load("neighbour", neighbour, guests.Keys{"operations": []guests.Keys{{"id": "flood", "kind": "once"}}})
			if c.flood != "" {
				r.fill(plugin("neighbour"), 4000)
				_, err := r.Registry.Invoke(b.Context(), registry.TheOwner, registry.Request{Plugin: "neighbour", Operation: "flood", Input: fmt.Appendf(nil, c.flood, 1)})
				r.check(err)
			}
			for range c.busyCores {
				spinner := exec.CommandContext(b.Context(), "sh", "-c", "while :; do :; done")
				r.check(spinner.Start())
				b.Cleanup(func() { _ = spinner.Wait() })
			}
			r.timeGuard(b)
		})
	}
}

func (r rig) load(id, source string, keys guests.Keys) {
	keys["uses"] = operations
	_, err := r.Load(r.Context(), guests.Script(id, source, keys), host.Options{})
	r.check(err)
}

func (r rig) timeGuard(b *testing.B) {
	session := client.AssistantSession{ID: "s", Assistant: "claude", Cwd: "/"}
	tool := client.ToolRequest{Name: "Bash", Input: json.RawMessage(`{"command":"ls"}`)}
	var times []time.Duration
	missed := 0
	for b.Loop() {
		began := time.Now()
		verdict, err := r.CheckToolCall(b.Context(), session, tool)
		r.check(err)
		times = append(times, time.Since(began))
		if verdict.Reason != "counted" {
			missed++
		}
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-ms")
	b.ReportMetric(float64(missed), "missed")
}
