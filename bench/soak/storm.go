//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/patchbay-host/patchbay/bench/hosts"
	"github.com/patchbay-host/patchbay/bench/measure"
	"github.com/patchbay-host/patchbay/bench/must"
)

const (
	kills = 10
	// healthy is reloaded all the time, signs with its version, and must never miss a turn.
	healthy     = `export default { onTurnInput: ({ instruction }) => instruction + "!%d" };`
	streamKeys  = `, "operations": [{"id": "ticks", "kind": "stream", "timeoutMs": 0}]`
	streamer    = `export default { operations: { async *ticks() { for (let n = 0; ; n++) { yield { n }; await new Promise((r) => setTimeout(r, 5)); } } } };`
	misbehaving = `export default { onTurnInput({ instruction }) {
		const n = parseInt(instruction) % 60;
		if (n === 10) for (;;);
		if (n === 20) for (const hoard = []; ; ) hoard.push(new Uint8Array(1 << 20));
		if (n === 30) return new Promise(() => {});
		if (n === 40) throw new Error("no");
	} };`
)

// weather is everything at once, and what the host has acknowledged of it. Each
// kind of work has a goroutine, which alone writes its fields.
type weather struct {
	host *hosts.Host
	dir  string

	jobs         ledger
	signatures   map[string]bool // of the healthy plugin's versions that served a turn
	turns, slow  int             // completed, and of those how many the healthy plugin missed
	values       int
	version, try int // of the last install that was acknowledged, and attempted
	sent         []string
	reloads      int
}

func (w *weather) start() {
	must.Do(w.host.Start("--mtp-sim", filepath.Join(w.dir, "device"), "--dev", filepath.Join(w.dir, "healthy")))
}

func (w *weather) write(name string, plugin fs.FS) string {
	dir := filepath.Join(w.dir, name)
	must.Do(os.MkdirAll(dir, 0o700))
	for _, file := range []string{"plugin.json", "plugin.js"} {
		must.Do(os.WriteFile(filepath.Join(dir, file+"~"), must.Get(fs.ReadFile(plugin, file)), 0o600))
		must.Do(os.Rename(filepath.Join(dir, file+"~"), filepath.Join(dir, file)))
	}
	return dir
}

func (w *weather) turn() error {
	id, err := w.jobs.start(w.host, fmt.Sprint(len(w.jobs), " is the number"))
	var ended job
	if err := errors.Join(err, w.host.Ask("jobs.wait", object{"id": id}, &ended)); err != nil {
		return err
	}
	w.jobs[id] = ended
	w.turns++
	if _, signature, signed := strings.Cut(ended.Result, "!"); signed {
		w.signatures[signature] = true
	} else {
		w.slow++
	}
	return nil
}

func (w *weather) stream() error {
	enough := errors.New("enough")
	err := w.host.Follow("streamer", "ticks", nil, func(json.RawMessage) error {
		if w.values++; w.values%50 == 0 {
			return enough
		}
		return nil
	})
	if errors.Is(err, enough) {
		return nil
	}
	return err
}

func (w *weather) reload() error {
	w.reloads++
	w.write("healthy", script("healthy", "1", "", fmt.Sprintf(healthy, w.reloads)))
	return nil
}

func (w *weather) update() error {
	w.try++
	err := w.host.InstallFrom(w.write("updated", script("updated", strconv.Itoa(w.try), "", "export default {};")))
	if err == nil {
		w.version = w.try
	}
	return err
}

func contentOf(name string) []byte { return bytes.Repeat([]byte(name), 10_000) }

func (w *weather) transfer() error {
	name := fmt.Sprint(time.Now().UnixNano(), ".bin")
	source := filepath.Join(w.dir, name)
	must.Do(os.WriteFile(source, contentOf(name), 0o600))
	defer os.Remove(source)
	err := w.host.Transfer(object{"source": source, "destination": "/" + name})
	if err == nil {
		w.sent = append(w.sent, name)
	}
	return err
}

// blow does everything at once until end has run, and returns the failures that
// came before then.
func (w *weather) blow(d time.Duration, meanwhile, end func()) error {
	ctx, cancel := context.WithCancel(context.Background())
	kinds := []struct {
		work  func() error
		pause time.Duration
	}{{w.turn, 20 * time.Millisecond}, {w.stream, 50 * time.Millisecond}, {w.reload, time.Second}, {w.update, time.Second}, {w.transfer, time.Second / 2}}
	failures := make([]error, len(kinds))
	var workers sync.WaitGroup
	for i, kind := range kinds {
		workers.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(kind.pause) {
				if err := kind.work(); ctx.Err() == nil && failures[i] == nil {
					failures[i] = err
				}
			}
		})
	}
	for deadline := time.Now().Add(d); time.Now().Before(deadline); time.Sleep(250 * time.Millisecond) {
		meanwhile()
	}
	cancel()
	end()
	workers.Wait()
	return errors.Join(failures...)
}

// storm kills the host again and again for half its time, and then leaves one
// process running for the other half, to see whether it levels off.
func storm() {
	w := &weather{host: must.Get(hosts.New(*binary)), dir: must.Get(os.MkdirTemp("", "storm")), jobs: ledger{}, signatures: map[string]bool{}}
	defer os.RemoveAll(w.dir)
	defer w.host.Remove()
	must.Do(w.reload())
	w.start()
	must.Do(errors.Join(w.host.Install(script("streamer", "1", streamKeys, streamer)), w.host.Install(script("misbehaving", "1", "", misbehaving)), w.update()))

	var failures error
	lostInstalls := 0
	for range kills {
		failures = errors.Join(failures, w.blow(*duration/2/kills, func() {}, w.host.Kill))
		w.start()
		plugins := must.Get(w.host.Status()).Plugins
		at := slices.IndexFunc(plugins, func(p hosts.Plugin) bool { return p.ID == "updated" && p.State == "active" })
		if at < 0 || must.Get(strconv.Atoi(plugins[at].Version)) < w.version {
			lostInstalls++
		}
	}
	var resident []int64
	failures = errors.Join(failures, w.blow(*duration/2, func() { resident = append(resident, must.Get(w.host.Resident())) }, func() {}))

	lostFiles := slices.DeleteFunc(slices.Clone(w.sent), func(name string) bool {
		content, _ := os.ReadFile(filepath.Join(w.dir, "device", "sd", name))
		return bytes.Equal(content, contentOf(name))
	})
	lost := w.jobs.lost(w.host)
	verdict(failures == nil, "%s of everything, with %d kills, %d stream values and %d reloads; failures: %v", *duration, kills, w.values, w.reloads, failures)
	verdict(lost+lostInstalls+len(lostFiles) == 0, "lost: %d of %d jobs, %d of %d installs, %d of %d transfers", lost, len(w.jobs), lostInstalls, w.try, len(lostFiles), len(w.sent))
	verdict(w.slow == 0 && len(w.signatures) > w.reloads/2, "the healthy plugin missed %d of %d turns, which %d of its versions served", w.slow, w.turns, len(w.signatures))
	third := len(resident) / 3
	middle, last := measure.Percentile(resident[third:2*third], 50), measure.Percentile(resident[2*third:], 50)
	verdict(last <= middle*11/10, "resident memory is %d MiB in the middle third of the long run, and %d MiB in the last", middle>>20, last>>20)
	w.rest()
}

func (w *weather) rest() {
	const idle = 10 * time.Second
	time.Sleep(5 * time.Second) // for the last reload and the last overrun
	before := must.Get(w.host.CPU())
	time.Sleep(idle)
	used := must.Get(w.host.CPU()) - before
	verdict(used <= idle/500, "idle for %s, it used %s of CPU", idle, used)

	after := must.Get(w.host.Goroutines())
	report := integrity(w.host)
	w.start()
	fresh := must.Get(w.host.Goroutines())
	verdict(min(after, fresh) > 0 && after <= fresh+5 && report == "ok", "it had %d goroutines, and a fresh host has %d; the database is %s", after, fresh, report)
}
