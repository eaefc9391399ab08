package clientcmd

import (
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/google/uuid"
	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/hostconn"
	"github.com/patchbay-host/patchbay/mtp/transfer"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// Agent is patchbay agent.
func Agent() *cobra.Command {
	cmd := &cobra.Command{
		Use: "agent METHOD [FLAG]...", Short: "Browse a USB device and transfer files, with one JSON answer for each call",
		DisableFlagParsing: true, // a bad flag must be answered in JSON too
		ValidArgs:          append([]string{"capabilities", "guide"}, AgentMethods()...),
		RunE:               runAgent,
	}
	cmd.SetHelpFunc(func(cmd *cobra.Command, _ []string) { printAgentHelp(cmd.OutOrStdout()) })
	return cmd
}

func runAgent(cmd *cobra.Command, args []string) error {
	out := cmd.OutOrStdout()
	call := newAgentCall(cmd.Context(), args)
	method, known := findAgentMethod(call.method)
	switch {
	case call.help && known:
		method.printHelp(out)
		return nil
	case call.method == "guide":
		_, err := io.WriteString(out, agentGuide)
		return err
	case call.help && (call.method == "" || call.method == "capabilities"), len(args) == 0:
		return cmd.Help()
	case call.method == "capabilities":
		return cmdio.PrintJSONLine(out, registry.MustEncode(agentCapabilities()))
	case !known:
		return call.answer(out, nil, agentFailure(exitRefused, transfer.Unsupported, "There is no method %q", call.method))
	}
	result, err := call.send(method, args)
	return call.answer(out, result, err)
}

// agentCall is one command line of an agent.
type agentCall struct {
	// flags is a command only for the sake of its flags, and of hostconn.DialClient.
	flags               *cobra.Command
	method, id, version string
	help                bool
}

// newAgentCall reads what shapes the answer, however wrong the rest is.
func newAgentCall(ctx context.Context, args []string) *agentCall {
	call := &agentCall{flags: &cobra.Command{}}
	call.flags.SetContext(ctx)
	lenient := &cobra.Command{FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true}}
	lenient.Flags().StringVar(&call.id, "id", uuid.NewString(), "")
	lenient.Flags().StringVar(&call.version, "api-version", "1", "")
	lenient.Flags().BoolVarP(&call.help, "help", "h", false, "")
	lenient.Flags().Bool("confirm", false, "")
	_ = lenient.ParseFlags(args) // send parses them again, strictly
	call.method = lenient.Flags().Arg(0)
	return call
}

// send makes the call. Each of its failures is an cmdio.ExitError around an [*abi.Error].
func (call *agentCall) send(method agentMethod, args []string) (json.RawMessage, error) {
	input, wait, err := method.parse(call.flags, args)
	if err == nil {
		err = call.checkCommonFlags()
	}
	if err != nil {
		return nil, agentFailure(exitUncertain, transfer.BadRequest, "%v", err)
	}
	if method.takes("id") {
		input["id"] = call.id
	}
	waitsForOwner := method.takes("waitMs")
	if waitsForOwner { // a little less, to hear that it is pending
		input["waitMs"] = (wait - wait/50).Milliseconds()
	}
	c, err := hostconn.DialClient(call.flags)
	if err != nil {
		return nil, agentFailure(exitUncertain, transfer.BridgeUnavailable, "%v", err)
	}
	defer c.Close()
	ctx, cancel := context.WithTimeout(call.flags.Context(), wait)
	defer cancel()
	var result json.RawMessage
	err = c.Invoke(ctx, client.Desktop(), client.Host, method.Name, input, &result)
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, call.uncertain(method, transfer.Busy, "The host did not answer within "+wait.String())
	case errors.Is(err, client.ErrClosed):
		return nil, call.uncertain(method, transfer.BridgeUnavailable, "The host went away before it answered")
	case err != nil:
		return nil, inAgentCodes(abi.AsError(err))
	}
	if waitsForOwner {
		if err := failIfPending(result); err != nil {
			return nil, err
		}
	}
	return result, nil
}

func (call *agentCall) checkCommonFlags() error {
	if call.version != "1" && call.version != "2" {
		return errors.New("--api-version must be 1 or 2")
	}
	if uuid.Validate(call.id) != nil || len(call.id) != len(uuid.Nil.String()) {
		return errors.New("--id must be a UUID")
	}
	return nil
}
