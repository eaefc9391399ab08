// App attaches to a running patchbay as com.example.app on the device sim-1, and
// answers its plugins' operations itself:
//
//	go run ./examples/app &
//	patchbay plugin send url-scheme links.open --device sim-1 --app com.example.app --input '{"url": "https://example.com"}'
//
// It opens nothing for real: it only keeps a record of each link.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/sdk/client"
)

func main() {
	home, err := client.Home()
	if err != nil {
		log.Fatal(err)
	}
	socket := flag.String("socket", client.Socket(home), "the host's control.sock")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	host, err := client.Dial(ctx, *socket)
	if err != nil {
		log.Fatalf("%v; start patchbay serve", err)
	}
	defer host.Close()
	if err := host.Attach(ctx, describe(&browser{records: []record{}})); ctx.Err() == nil {
		log.Fatal(err)
	}
}

func describe(b *browser) client.App {
	return client.App{
		Device: "sim-1", DeviceName: "Simulator", ID: "com.example.app", Name: "Example",
		OnAttached: func() { fmt.Println("attached as --device sim-1 --app com.example.app") },
		Plugins: []client.AppPlugin{
			{ID: "url-scheme", Version: "1.0.0", Description: "Pretends to open links.", Operations: []client.Handler{{
				ID: "links.open", Description: "Record a link as opened.", Once: b.open,
				InputSchema:  json.RawMessage(`{"type": "object", "properties": {"url": {"type": "string"}}, "required": ["url"]}`),
				OutputSchema: json.RawMessage(`{"type": "object", "properties": {"opened": {"type": "boolean"}}, "required": ["opened"]}`),
			}}},
			{ID: "network-logger", Version: "1.0.0", Description: "Remembers the opened links.", Operations: []client.Handler{
				{ID: "records.list", Description: "List the records, oldest first.", Once: b.list},
				{
					ID: "records.detail", Description: "Read one record, by its id from records.list.", Once: b.detail,
					InputSchema: json.RawMessage(`{"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]}`),
				},
			}},
			{ID: "plugin-sample", Version: "1.0.0", Description: "Shows a stream.", Operations: []client.Handler{{
				ID: "host.ticks", Description: "Count, five times a second.", Stream: ticks, TimeoutMs: new(int64(0)),
				OutputSchema: json.RawMessage(`{"type": "object", "properties": {"sequence": {"type": "integer"}}, "required": ["sequence"]}`),
			}}},
		},
	}
}

type record struct {
	ID  int    `json:"id"`
	URL string `json:"url"`
}

type browser struct {
	mu      sync.Mutex
	records []record
}

func (b *browser) open(_ context.Context, input json.RawMessage) (any, error) {
	var link struct{ URL string }
	if err := json.Unmarshal(input, &link); err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.records = append(b.records, record{len(b.records) + 1, link.URL})
	return map[string]bool{"opened": true}, nil
}

func (b *browser) list(context.Context, json.RawMessage) (any, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return map[string][]record{"records": b.records}, nil
}

func (b *browser) detail(_ context.Context, input json.RawMessage) (any, error) {
	var wanted record
	b.mu.Lock()
	defer b.mu.Unlock()
	if json.Unmarshal(input, &wanted) != nil || wanted.ID < 1 || wanted.ID > len(b.records) {
		return nil, abi.Errorf(abi.InvalidInput, "there is no such record").Next("see records.list")
	}
	return b.records[wanted.ID-1], nil
}

func ticks(ctx context.Context, _ json.RawMessage, emit func(any) error) error {
	for sequence := 1; ; sequence++ {
		if err := emit(map[string]int{"sequence": sequence}); err != nil {
			return err
		}
		select {
		case <-time.After(200 * time.Millisecond):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
