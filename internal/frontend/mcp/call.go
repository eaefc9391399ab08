package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

// truncatedKey names the member that says what an answer leaves out. It is in
// the answer itself because some clients show their model nothing else.
const truncatedKey = "_truncated"

// object is a JSON object whose members stay as they were written.
type object = map[string]json.RawMessage

// handler makes a tool of answer. A refusal is the tool's own error, which a model gets to read.
func (b *bridge) handler(answer func(ctx context.Context, input json.RawMessage) (json.RawMessage, error)) sdk.ToolHandler {
	return func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		stopProgress := b.reportProgress(ctx, request)
		defer stopProgress()
		output, err := answer(ctx, orEmpty(request.Params.Arguments))
		if err != nil {
			return failure(err), nil
		}
		return success(output, b.limits.MCPMessageBytes), nil
	}
}

func orEmpty(input json.RawMessage) json.RawMessage {
	if len(input) == 0 || string(input) == "null" {
		return json.RawMessage("{}")
	}
	return input
}

func failure(err error) *sdk.CallToolResult {
	return &sdk.CallToolResult{IsError: true, Content: textContent(string(registry.MustEncode(abi.AsError(err))))}
}

// success carries an object twice, as MCP advises, unless only one copy fits in limit.
func success(output json.RawMessage, limit int) *sdk.CallToolResult {
	result := &sdk.CallToolResult{Content: textContent(string(output))}
	if manifests.IsObject(output) {
		result.StructuredContent = output
	}
	if fits(result, limit) {
		return result
	}
	size := text.Size(int64(len(output)))
	result.Content = textContent(fmt.Sprintf("The answer has %s, and is only in structuredContent.", size))
	if result.StructuredContent != nil && fits(result, limit) {
		return result
	}
	return failure(abi.Errorf(abi.InvalidOutput, "the call succeeded, but its answer of %s is too large for MCP", size).
		Next("ask for less, or use patchbay plugin send in a shell"))
}

func fits(result *sdk.CallToolResult, limit int) bool {
	return len(registry.MustEncode(result)) <= limit
}

func textContent(s string) []sdk.Content { return []sdk.Content{&sdk.TextContent{Text: s}} }

func (b *bridge) run(ctx context.Context, op operation, input json.RawMessage) (json.RawMessage, error) {
	if op.isStream() {
		return b.collect(ctx, op, input)
	}
	output, err := b.invoke(ctx, op, input)
	if err != nil || len(output) <= b.limits.MCPAnswerBytes {
		return output, err
	}
	return b.askForFewer(ctx, op, input, output), nil
}

func (b *bridge) invoke(ctx context.Context, op operation, input any) (output json.RawMessage, err error) {
	err = b.host.Invoke(ctx, op.scope, op.plugin, op.ID, input, &output)
	return output, err
}

// askForFewer shortens a list whose caller left its length open. It reads the list
// again with a "limit" rather than cut it, so that the operation chooses which end
// to keep and says where the next page starts. Any other answer stays whole.
func (b *bridge) askForFewer(ctx context.Context, op operation, input, output json.RawMessage) json.RawMessage {
	var arguments object
	if !op.isLimitable() || json.Unmarshal(input, &arguments) != nil || arguments["limit"] != nil {
		return output
	}
	_, count := readPage(output)
	for count > 1 && len(output) > b.limits.MCPAnswerBytes {
		limit := max(count*b.limits.MCPAnswerBytes/len(output), 1)
		arguments["limit"] = registry.MustEncode(limit)
		shorter, err := b.invoke(ctx, op, arguments)
		page, fewer := readPage(shorter)
		if err != nil || page == nil || fewer > limit {
			return output // it does not take that limit, so the last answer stands
		}
		page[truncatedKey] = registry.MustEncode(fmt.Sprintf(`This is the answer for "limit": %d, to keep it short. There are more.`, limit))
		output, count = registry.MustEncode(page), fewer
	}
	return output
}

// isLimitable reports whether an operation takes a "limit", and is safe to repeat.
func (op operation) isLimitable() bool {
	var schema struct{ Properties object }
	return op.Effect == readEffect && json.Unmarshal(op.InputSchema, &schema) == nil && schema.Properties["limit"] != nil
}

// readPage returns an answer's members and the length of the largest list among
// them, or nil if it is no object.
func readPage(answer json.RawMessage) (page object, count int) {
	if json.Unmarshal(answer, &page) != nil {
		return nil, 0
	}
	largest := 0
	for _, member := range page {
		var items []json.RawMessage
		if len(member) > largest && json.Unmarshal(member, &items) == nil {
			largest, count = len(member), len(items)
		}
	}
	return page, count
}

var (
	errEnoughEvents = errors.New("enough events")
	errEnoughBytes  = errors.New("enough bytes")
)

// collect listens to a stream until it ends, or a limit of time, count or size is reached.
func (b *bridge) collect(ctx context.Context, op operation, input json.RawMessage) (json.RawMessage, error) {
	listening, stop := context.WithTimeout(ctx, b.limits.MCPStream)
	defer stop()
	events, size := []json.RawMessage{}, 0
	err := b.host.Subscribe(listening, op.scope, op.plugin, op.ID, input, func(event json.RawMessage) error {
		size += len(event) + len(",")
		if size > b.limits.MCPAnswerBytes && len(events) > 0 {
			return errEnoughBytes
		}
		events = append(events, event)
		if len(events) == b.limits.MCPStreamEvents {
			return errEnoughEvents
		}
		return nil
	})
	answer := map[string]any{"events": events, "ended": err == nil}
	timeIsUp := listening.Err() != nil && ctx.Err() == nil
	switch {
	case errors.Is(err, errEnoughBytes):
		answer[truncatedKey] = "Later events were left out, to keep this short."
	case err != nil && !errors.Is(err, errEnoughEvents) && !timeIsUp:
		return nil, err
	}
	return registry.Encode(answer)
}
