//go:build linux

package main

import (
	"context"
	encoding "encoding/binary"
	"encoding/json"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/patchbay-host/patchbay/bench/hosts"
	"github.com/patchbay-host/patchbay/bench/must"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// neighbour is one way to take more than a share of the host.
type neighbour struct {
	name string
	// prepare runs while the host is still quiet. It returns what then goes on
	// until ctx ends, or nil if the plugins that it installed need no help.
	prepare func(*hosts.Host) func(ctx context.Context)
}

var neighbours = []neighbour{
	{"a plugin with 4,000 keys and 32 writes in flight", writer},
	{"a reader of its own endless stream", endlessStream},
	{"a timer that spins", spinner},
	{"1,000 unread answers of 4 MB", unreadAnswers},
	{"turns through twenty hooks of 1.2 s", slowHooks},
	{"four plugins that hoard memory", hoarders},
	{"1,000 unconfirmed jobs", unconfirmedJobs},
	{"2,000 idle connections", idleConnections},
}

// repeatedly paces step, which may fail at once.
func repeatedly(pause time.Duration, step func(context.Context)) func(context.Context) {
	return func(ctx context.Context) {
		for ctx.Err() == nil {
			step(ctx)
			select {
			case <-time.After(pause):
			case <-ctx.Done():
			}
		}
	}
}

// asClient runs use on a connection of its own, if it gets one.
func asClient(ctx context.Context, host *hosts.Host, use func(*client.Client)) {
	if c, err := client.Dial(ctx, host.Socket()); err == nil {
		defer c.Close()
		use(c)
	}
}

func writer(host *hosts.Host) func(context.Context) {
	must.Do(host.Install(script("writer", "1", `, "uses": ["storage.set"], "operations": [{"id": "fill", "kind": "once", "timeoutMs": 0}]`, `
		let n = 0;
		const write = (bridge) => bridge.request("storage.set", { key: "key" + (n++ % 4000), value: n });
		export default { operations: { async fill(_, { bridge }) {
			while (n < 4000) await write(bridge);
			for (let i = 0; i < 32; i++) (async () => { for (;;) await write(bridge).catch(() => {}); })();
		} } };`)))
	must.Do(host.Owner.Invoke(context.Background(), client.Desktop(), "writer", "fill", nil, nil))
	return nil
}

func endlessStream(host *hosts.Host) func(context.Context) {
	return repeatedly(100*time.Millisecond, func(ctx context.Context) {
		asClient(ctx, host, func(c *client.Client) {
			_ = c.Subscribe(ctx, client.Desktop(), "guard", "count", nil, func(json.RawMessage) error { return nil })
		})
	})
}

// spinner also collects the events of the other neighbours' jobs while it is suspended.
func spinner(host *hosts.Host) func(context.Context) {
	must.Do(host.Install(script("spinner", "1", "", `setTimeout(() => {}, 10); setTimeout(() => { for (;;); }, 50); export default { onJob() {} };`)))
	return nil
}

func slowHooks(host *hosts.Host) func(context.Context) {
	const slow = `export default { onTurnInput() { for (const end = Date.now() + 1200; Date.now() < end; ); } };`
	for i := range 20 {
		must.Do(host.Install(script(fmt.Sprint("slow", i), "1", "", slow)))
	}
	return repeatedly(100*time.Millisecond, func(ctx context.Context) {
		id := must.Get(ledger{}.start(host, "Take your time."))
		_, _ = host.Owner.JobsWait(ctx, client.JobsWaitInput{ID: id})
	})
}

func hoarders(host *hosts.Host) func(context.Context) {
	const hoard = `const kept = [];
		setInterval(() => { try { for (let i = 0; i < 8; i++) kept.push(new Uint8Array(1 << 20).fill(1)); } catch {} }, 20);
		export default {};`
	for i := range 4 {
		must.Do(host.Install(script(fmt.Sprint("hoarder", i), "1", `, "limits": {"memoryMiB": 512}`, hoard)))
	}
	return nil
}

func unreadAnswers(host *hosts.Host) func(context.Context) {
	must.Do(host.Install(script("verbose", "1", "", `export default { onTurnOutput: ({ result }) => result === "Say a lot." ? "word ".repeat(8e5) : result };`)))
	id := must.Get(ledger{}.start(host, "Say a lot."))
	var ended job
	must.Do(host.Ask("jobs.wait", object{"id": id}, nil))
	if must.Do(host.Ask("jobs.get", object{"id": id}, &ended)); len(ended.Result) != 4e6 {
		panic(fmt.Sprintf("the answer has %d bytes", len(ended.Result)))
	}
	// Ten connections with a hundred requests each, given up and made again.
	return repeatedly(0, func(ctx context.Context) {
		for range 10 {
			conn, err := net.Dial("unix", host.Socket())
			if err != nil {
				continue
			}
			defer conn.Close()
			for n := range 100 {
				request := fmt.Sprintf(`{"id":"%d","kind":"invoke","desktop":true,"pluginID":%q,"operationID":"jobs.get","input":{"id":%q}}`, n, client.Host, id)
				_, _ = conn.Write(append(encoding.BigEndian.AppendUint32(nil, uint32(len(request))), request...))
			}
		}
		linger(ctx)
	})
}

func unconfirmedJobs(host *hosts.Host) func(context.Context) {
	return repeatedly(time.Second, func(ctx context.Context) {
		asClient(ctx, host, func(c *client.Client) {
			for range 1000 {
				_, _ = c.JobsCreate(ctx, client.JobsCreateInput{Instruction: strings.Repeat("Nobody confirms this. ", 10)})
			}
		})
	})
}

func idleConnections(host *hosts.Host) func(context.Context) {
	return repeatedly(0, func(ctx context.Context) {
		for range 2000 {
			if conn, err := net.Dial("unix", host.Socket()); err == nil {
				defer conn.Close()
			}
		}
		linger(ctx)
	})
}

// linger keeps a neighbour's connections open for a while.
func linger(ctx context.Context) {
	select {
	case <-time.After(10 * time.Second):
	case <-ctx.Done():
	}
}
