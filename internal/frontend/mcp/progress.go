package mcp

import (
	"context"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// reportProgress tells a client that asked for it that its call is still running.
// Many give up on a silent call, and that withdraws a request from the owner's queue.
// Nothing is sent once stop has returned, since MCP forbids progress after the result.
func (b *bridge) reportProgress(ctx context.Context, request *sdk.CallToolRequest) (stop func()) {
	token := request.Params.GetProgressToken()
	if token == nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	var reporting sync.WaitGroup
	reporting.Go(func() {
		began, ticks := time.Now(), time.Tick(b.limits.MCPProgress)
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
				progress := &sdk.ProgressNotificationParams{ProgressToken: token, Progress: time.Since(began).Seconds(), Message: b.waitingFor(ctx)}
				_ = request.Session.NotifyProgress(ctx, progress) // it fails only if the call or the client has gone
			}
		}
	})
	return func() {
		cancel()
		reporting.Wait()
	}
}

// waitingFor cannot be sure: a client learns how many requests wait, but not whose.
func (b *bridge) waitingFor(ctx context.Context) string {
	if status, err := b.host.HostStatus(ctx); err == nil && status.Approvals > 0 {
		return "This may be waiting for your approval: see patchbay approvals."
	}
	return "Still running."
}
