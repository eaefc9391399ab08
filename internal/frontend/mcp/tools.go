package mcp

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
)

type operation struct {
	scope  client.Scope
	plugin string
	client.Operation
}

func (op operation) path() []string {
	if op.scope.Desktop {
		return []string{op.plugin, op.ID}
	}
	return []string{op.scope.Device, op.scope.App, op.plugin, op.ID}
}

// nameBytes is the longest name that models' APIs take for a tool. They allow
// only letters, digits, dashes and underscores.
const nameBytes = 64

// byName names each operation after its path. Where that is too long, or would
// be another's name too, a hash tells them apart, so that no plugin can stand
// in for another.
func byName(operations []operation) map[string]operation {
	claims := map[string][]operation{}
	for _, op := range operations {
		name := strings.Map(func(r rune) rune {
			if r == '-' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
				return r
			}
			return '_'
		}, strings.Join(op.path(), "__"))
		claims[name] = append(claims[name], op)
	}
	tools := map[string]operation{}
	for name, claimants := range claims {
		for _, op := range claimants {
			host := op.scope.Desktop && op.plugin == client.Host
			if host || len(claimants) == 1 && len(name) <= nameBytes && !strings.HasPrefix(name, client.Host+"__") {
				tools[name] = op
				continue
			}
			hash := sha256.Sum256(registry.MustEncode(op.path()))
			prefix := fmt.Sprintf("%x-", hash[:4])
			tools[prefix+name[max(len(prefix)+len(name)-nameBytes, 0):]] = op
		}
	}
	return tools
}

func (b *bridge) tool(name string, op operation) *sdk.Tool {
	tool := &sdk.Tool{Name: name, Title: strings.Join(op.path(), " "), Description: op.Description, Annotations: hints(op.Effect)}
	tool.InputSchema, _ = objectSchema(op.InputSchema)
	if op.Kind == string(manifests.Stream) {
		tool.Description += fmt.Sprintf(` This is a stream: a call returns up to %d "events" from its first %s, and whether it "ended".`,
			b.catalogue.Bounds().MCPStreamEvents, b.catalogue.Bounds().MCPStream)
	} else if output, isObject := objectSchema(op.OutputSchema); isObject {
		tool.OutputSchema = output
	}
	return tool
}

// hints assumes the worst of an operation whose effect the host cannot vouch for.
func hints(effect string) *sdk.ToolAnnotations {
	harmless := effect == "read" || effect == "plan" || effect == "navigate"
	return &sdk.ToolAnnotations{ReadOnlyHint: effect == "read", IdempotentHint: effect == "read", DestructiveHint: new(!harmless)}
}

const anyObject = `{"type":"object"}`

// objectSchema gives a schema the form that MCP demands, since one in another
// form makes clients reject the whole list. It reports whether the schema was
// of an object already.
func objectSchema(schema json.RawMessage) (_ json.RawMessage, isObject bool) {
	var keywords, properties map[string]json.RawMessage
	if json.Unmarshal(schema, &keywords) != nil || keywords == nil {
		return json.RawMessage(anyObject), false
	}
	isObject, keywords["type"] = string(keywords["type"]) == `"object"`, json.RawMessage(`"object"`)
	if json.Unmarshal(keywords["properties"], &properties) == nil {
		for name, property := range properties {
			if spelled, ok := map[string]string{"true": `{}`, "false": `{"not":{}}`}[string(property)]; ok {
				properties[name] = json.RawMessage(spelled)
			}
		}
		keywords["properties"] = registry.MustEncode(properties)
	}
	return registry.MustEncode(keywords), isObject
}
