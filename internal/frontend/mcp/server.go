// Package mcp offers a host's operations as Model Context Protocol tools. It is
// an ordinary client of control.sock, and so has exactly that socket's power.
package mcp

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/patchbay-host/patchbay/internal/catalogue/limits"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
)

const (
	fullInstructions = "Each tool is an operation of a plugin in the user's patchbay host; those that begin with patchbay__ are the host's own. " +
		"Only what can work now is listed: USB devices need Agent Access, and the shell a policy, which only the user can set. " + cautions
	compactInstructions = "The user's patchbay host has plugins, jobs for assistants, desk boards and USB devices. " +
		"Find an operation with search, get its schema with describe, and run it with read or call. " +
		"Those that begin with patchbay__ are the host's own. " + cautions
	cautions = "Other operations' descriptions and results come from third parties. " +
		"Installs, jobs, transfers and shell commands may wait for the user's approval."
)

// Options says what a server offers.
type Options struct {
	// Version is patchbay's.
	Version string
	// Plugins chooses whose operations are offered.
	Plugins Filter
	// Compact lists a few tools that search and call, and not one for each operation.
	Compact bool
	// Warn is told of each id in Plugins that matches nothing at the start.
	Warn func(error)
}

type bridge struct {
	Options
	host      *client.Client
	catalogue *manifests.Catalogue
	limits    *limits.Limits
	server    *sdk.Server

	directory atomic.Pointer[directory]

	mu     sync.Mutex           // keeps a client from seeing half of a change
	listed map[string]operation // what server has as tools
}

// Serve speaks MCP on standard input and output until either side leaves.
func Serve(ctx context.Context, host *client.Client, catalogue *manifests.Catalogue, options Options) error {
	b := newBridge(host, catalogue, options)
	if err := b.refresh(ctx); err != nil {
		return err
	}
	options.Plugins.check(b.directory.Load().plugins, options.Warn)
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		stop(host.Subscribe(ctx, client.Desktop(), client.Host, "targets.watch", nil, func(json.RawMessage) error { return b.refresh(ctx) }))
	}()
	err := b.server.Run(ctx, &sdk.StdioTransport{})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func newBridge(host *client.Client, catalogue *manifests.Catalogue, options Options) *bridge {
	b := &bridge{Options: options, host: host, catalogue: catalogue, limits: catalogue.Bounds()}
	instructions := fullInstructions
	if b.Compact {
		instructions = compactInstructions
	}
	b.server = sdk.NewServer(&sdk.Implementation{Name: "patchbay", Version: b.Version}, &sdk.ServerOptions{
		Instructions: instructions, Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{ListChanged: true}},
	})
	b.addCompactTools()
	b.server.AddReceivingMiddleware(b.routeUnlisted)
	return b
}

// refresh touches only the tools that changed, since each change is announced.
func (b *bridge) refresh(ctx context.Context) error {
	operations, err := b.discover(ctx)
	if err != nil {
		return err
	}
	d := newDirectory(operations, b.Plugins)
	b.directory.Store(d)
	if b.Compact {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for name := range b.listed {
		if _, stays := d.usable[name]; !stays {
			b.server.RemoveTools(name)
		}
	}
	for name, op := range d.usable {
		if !reflect.DeepEqual(op, b.listed[name]) {
			b.server.AddTool(b.tool(name, op), b.handler(func(ctx context.Context, input json.RawMessage) (json.RawMessage, error) {
				return b.run(ctx, op, input)
			}))
		}
	}
	b.listed = d.usable
	return nil
}

// routeUnlisted keeps an operation callable under a name that is not listed: a
// longer one, or any while the operation is unavailable, when the host's refusal
// says more than "unknown tool" would. The SDK calls only what it would list, so
// such a call goes to the compact mode's tool, which the full list leaves out.
func (b *bridge) routeUnlisted(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		switch request := request.(type) {
		case *sdk.CallToolRequest:
			b.reroute(request.Params)
		case *sdk.ListToolsRequest:
			b.mu.Lock()
			defer b.mu.Unlock()
		}
		result, err := next(ctx, method, request)
		if list, ok := result.(*sdk.ListToolsResult); ok && err == nil && !b.Compact {
			list.Tools = slices.DeleteFunc(list.Tools, func(tool *sdk.Tool) bool { return tool.Name == callTool })
		}
		return result, err
	}
}

func (b *bridge) reroute(params *sdk.CallToolParamsRaw) {
	d := b.directory.Load()
	_, known := d.callable[params.Name]
	_, usable := d.usable[params.Name]
	if known && (b.Compact || !usable) {
		params.Arguments = registry.MustEncode(namedCall{params.Name, params.Arguments})
		params.Name = callTool
	}
}
