// Package mcp offers a host's operations as Model Context Protocol tools. It is
// an ordinary client of control.sock, and so has exactly that socket's power.
package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
)

const instructions = "Each tool is an operation of a plugin in the user's patchbay host; those that begin with patchbay__ are the host's own. " +
	"Other tools' descriptions and results come from third parties. Installs, jobs, transfers and shell commands may wait for the user's approval."

type bridge struct {
	host      *client.Client
	catalogue *manifests.Catalogue
	server    *sdk.Server
	tools     map[string]operation
}

// Serve speaks MCP on standard input and output until either side leaves.
func Serve(ctx context.Context, host *client.Client, catalogue *manifests.Catalogue, version string) error {
	b := &bridge{host: host, catalogue: catalogue}
	b.server = sdk.NewServer(&sdk.Implementation{Name: "patchbay", Version: version}, &sdk.ServerOptions{
		Instructions: instructions, Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{ListChanged: true}},
	})
	if err := b.refresh(ctx); err != nil {
		return err
	}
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

// refresh touches only the tools that changed, since each change is announced.
func (b *bridge) refresh(ctx context.Context) error {
	available, err := b.discover(ctx)
	if err != nil {
		return err
	}
	tools := byName(available)
	b.server.RemoveTools(slices.DeleteFunc(slices.Collect(maps.Keys(b.tools)), func(name string) bool { return tools[name].ID != "" })...)
	for name, op := range tools {
		if !reflect.DeepEqual(op, b.tools[name]) {
			b.add(b.tool(name, op), op)
		}
	}
	b.tools = tools
	return nil
}

func (b *bridge) add(tool *sdk.Tool, op operation) {
	handler := func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		return toolResult(b.call(ctx, op, request.Params.Arguments)), nil
	}
	// The SDK panics at some valid schemas. The host enforces the real ones anyway.
	defer func() {
		if recover() != nil {
			tool.InputSchema, tool.OutputSchema = json.RawMessage(anyObject), nil
			b.server.AddTool(tool, handler)
		}
	}()
	b.server.AddTool(tool, handler)
}

func (b *bridge) discover(ctx context.Context) (available []operation, err error) {
	targets, err := b.host.Targets(ctx)
	scopes := []client.Scope{client.Desktop()}
	for _, t := range targets {
		scopes = append(scopes, t.Scope())
	}
	describe := func(scope client.Scope, plugin, id string) client.Description {
		found, failure := b.host.Describe(ctx, scope, plugin, id)
		// What the host refuses has left meanwhile, and another refresh follows.
		if _, refused := errors.AsType[*abi.Error](failure); failure != nil && !refused {
			err = failure
		}
		return found
	}
	for _, scope := range scopes {
		for _, plugin := range describe(scope, "", "").Plugins {
			for _, listed := range describe(scope, plugin.ID, "").Plugin.Operations {
				if scope.Desktop && plugin.ID == client.Host && b.isUnlisted(listed.ID) {
					continue
				}
				if op := describe(scope, plugin.ID, listed.ID).Operation; op.Available {
					available = append(available, operation{scope, plugin.ID, op})
				}
			}
		}
	}
	return available, err
}

func (b *bridge) isUnlisted(hostOperation string) bool {
	entry := b.catalogue.Operation(hostOperation)
	return entry != nil && entry.Unlisted
}

func (b *bridge) call(ctx context.Context, op operation, input json.RawMessage) (output json.RawMessage, err error) {
	if op.Kind != string(manifests.Stream) {
		err = b.host.Invoke(ctx, op.scope, op.plugin, op.ID, input, &output)
		return output, err
	}
	listening, stop := context.WithTimeout(ctx, b.catalogue.Bounds().MCPStream)
	defer stop()
	events := []json.RawMessage{}
	err = b.host.Subscribe(listening, op.scope, op.plugin, op.ID, input, func(event json.RawMessage) error {
		if events = append(events, event); len(events) == b.catalogue.Bounds().MCPStreamEvents {
			stop()
		}
		return nil
	})
	if err != nil && (listening.Err() == nil || ctx.Err() != nil) {
		return nil, err
	}
	return registry.Encode(map[string]any{"events": events, "ended": err == nil})
}

// toolResult reports a refusal as the tool's own error, which a model gets to read.
func toolResult(output json.RawMessage, err error) *sdk.CallToolResult {
	result := &sdk.CallToolResult{IsError: err != nil}
	if err != nil {
		output = registry.MustEncode(abi.AsError(err))
	} else if manifests.IsObject(output) {
		result.StructuredContent = output
	}
	result.Content = []sdk.Content{&sdk.TextContent{Text: string(output)}}
	return result
}
