package mcp

import (
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/patchbay-host/patchbay/internal/frontend/mcp/portable"
	"github.com/patchbay-host/patchbay/manifests"
)

const readEffect = "read"

func (b *bridge) tool(name string, op operation) *sdk.Tool {
	tool := &sdk.Tool{
		Name: name, Title: strings.Join(op.path(), " "), Description: b.description(op), Annotations: hints(op.Effect),
		InputSchema: portable.Input(op.InputSchema, b.limits.MCPSchemaBytes),
	}
	if output := portable.Output(op.OutputSchema, b.limits.MCPSchemaBytes); output != nil && !op.isStream() {
		tool.OutputSchema = output
	}
	return tool
}

func (op operation) isStream() bool { return op.Kind == string(manifests.Stream) }

func (b *bridge) description(op operation) string {
	if !op.isStream() {
		return op.Description
	}
	return op.Description + fmt.Sprintf(` This is a stream: a call returns up to %d "events" from its first %s, and whether it "ended".`,
		b.limits.MCPStreamEvents, b.limits.MCPStream)
}

// hints assumes the worst of an operation that states no effect.
func hints(effect string) *sdk.ToolAnnotations {
	harmless := effect == readEffect || effect == "plan" || effect == "navigate"
	return &sdk.ToolAnnotations{ReadOnlyHint: effect == readEffect, IdempotentHint: effect == readEffect, DestructiveHint: new(!harmless)}
}
