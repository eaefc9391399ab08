package hook

import (
	"context"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// askBeforeItsRestart is for the time between an upgrade and the host's restart,
// when the host may have no guard.event. Without it every call would be denied
// until then. It sends only the members that each such host takes.
func askBeforeItsRestart(ctx context.Context, host *client.Client, in client.GuardEventInput, each func(client.GuardEventOutput) error) (err error) {
	session, tool := in.Session, client.ToolRequest{Name: in.Tool.Name, Input: in.Tool.Input}
	session.Model = ""
	verdict := client.Verdict{Decision: "none"}
	switch {
	case *in.Question:
		verdict, err = host.GuardQuestion(ctx, client.GuardQuestionInput{Session: session, Tool: tool, First: in.First})
	case in.Hook == abi.OnToolCall:
		input := client.GuardToolCallInput{Session: session, Tool: tool, Asks: in.Asks, Changes: in.Changes}
		return host.GuardToolCall(ctx, input, func(step client.GuardToolCallOutput) error {
			return each(client.GuardEventOutput{Waiting: step.Waiting, Verdict: step.Verdict})
		})
	case in.Hook == abi.OnPrompt:
		verdict, err = host.GuardPrompt(ctx, client.GuardPromptInput{Session: session, Text: in.Text})
	case in.Hook == abi.OnToolResult:
		verdict, err = host.GuardToolResult(ctx, client.GuardToolResultInput{Session: session, Tool: tool, Text: in.Text, Final: in.Final})
	case in.State != "":
		err = host.GuardSession(ctx, client.GuardSessionInput{Session: session, Type: in.State})
	}
	if err != nil {
		return err
	}
	return each(client.GuardEventOutput{Verdict: verdict})
}
