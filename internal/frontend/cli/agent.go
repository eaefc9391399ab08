package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
	"github.com/patchbay-host/patchbay/mtp/transfer"
	"github.com/patchbay-host/patchbay/registry"
	"github.com/patchbay-host/patchbay/sdk/client"
	"github.com/spf13/cobra"
)

// An agent's exit codes: the host said no, or nobody knows what it said.
const exitRefused, exitUncertain = exitFailure, exitUsage

func newAgent() *cobra.Command {
	cmd := &cobra.Command{
		Use: "agent METHOD [FLAG]...", Short: "Browse a USB device and transfer files, with one JSON answer for each call",
		DisableFlagParsing: true, // a bad flag must be answered in JSON too
		ValidArgs:          append([]string{"capabilities", "guide"}, agentMethodNames()...),
	}
	cmd.SetHelpFunc(func(cmd *cobra.Command, _ []string) { printAgentHelp(cmd.OutOrStdout()) })
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		call, out := newAgentCall(cmd.Context(), args), cmd.OutOrStdout()
		switch method, known := findAgentMethod(call.method); {
		case call.help && known:
			method.printHelp(out)
			return nil
		case call.method == "guide":
			_, err := io.WriteString(out, agentGuide)
			return err
		case call.help && (call.method == "" || call.method == "capabilities"), len(args) == 0:
			return cmd.Help()
		case call.method == "capabilities":
			return printJSONLine(out, registry.MustEncode(agentCapabilities()))
		case !known:
			return call.answer(out, nil, agentFailure(exitRefused, transfer.Unsupported, "There is no method %q", call.method))
		default:
			result, err := call.send(method, args)
			return call.answer(out, result, err)
		}
	}
	return cmd
}

// agentCall is one command line of an agent.
type agentCall struct {
	// flags is a command only for the sake of its flags, and of dialClient.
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

func (call *agentCall) send(method agentMethod, args []string) (json.RawMessage, error) {
	input, wait, err := method.parse(call.flags, args)
	switch {
	case err != nil:
	case call.version != "1" && call.version != "2":
		err = errors.New("--api-version must be 1 or 2")
	case uuid.Validate(call.id) != nil || len(call.id) != len(uuid.Nil.String()):
		err = errors.New("--id must be a UUID")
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
	c, err := dialClient(call.flags)
	if err != nil {
		return nil, agentFailure(exitUncertain, transfer.BridgeUnavailable, "%v", err)
	}
	defer c.Close()
	ctx, cancel := context.WithTimeout(call.flags.Context(), wait)
	defer cancel()
	result, err := askHost[json.RawMessage](ctx, c, method.Name, input)
	var report transfer.Report
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, call.uncertain(method, transfer.Busy, "The host did not answer within "+wait.String())
	case errors.Is(err, client.ErrClosed):
		return nil, call.uncertain(method, transfer.BridgeUnavailable, "The host went away before it answered")
	case err != nil:
		return nil, inAgentCodes(abi.AsError(err))
	case waitsForOwner && json.Unmarshal(result, &report) == nil && report.State == transfer.Pending:
		failure := abi.Errorf(transfer.Busy, "The owner has not decided yet. The operation is accepted, and stays pending")
		return nil, exitError{exitUncertain, failure.With("operationId", report.Operation.ID).With("state", report.State).Next("%s", report.NextAction)}
	}
	return result, nil
}

func (call *agentCall) uncertain(method agentMethod, code abi.Code, message string) error {
	failure := abi.Errorf(code, "%s", message).Next("%s", transfer.NextActions[code])
	if method.Effect == "plan" || method.Effect == "write" {
		failure = failure.With("operationId", call.id).Next("It may have been accepted. Poll operation.get --operation-id %s; do not use another UUID.", call.id)
	}
	return exitError{exitUncertain, failure}
}

func agentFailure(exit int, code abi.Code, format string, args ...any) error {
	return exitError{exit, abi.Errorf(code, format, args...).Next("%s", transfer.NextActions[code])}
}

// inAgentCodes turns the registry's codes into the ten that agents know.
func inAgentCodes(failure *abi.Error) error {
	exit := exitRefused
	if failure.Code == abi.Timeout {
		exit = exitUncertain
	}
	if _, known := transfer.NextActions[failure.Code]; !known {
		failure.Code = cmp.Or(map[abi.Code]abi.Code{
			abi.InvalidInput: transfer.BadRequest, abi.OperationNotFound: transfer.Unsupported, abi.PermissionDenied: transfer.Unauthorized,
			abi.RateLimited: transfer.Busy, abi.Timeout: transfer.Busy, abi.TargetDisconnected: transfer.NoDevice,
		}[failure.Code], transfer.Internal)
	}
	failure.NextAction = cmp.Or(failure.NextAction, transfer.NextActions[failure.Code])
	return exitError{exit, failure}
}

// answer prints the one JSON value of a call, and returns its exit code.
func (call *agentCall) answer(w io.Writer, result json.RawMessage, failure error) error {
	envelope := map[string]any{"v": 1, "ok": failure == nil, "requestId": call.id}
	if failure != nil {
		envelope["error"] = abi.AsError(failure)
	} else {
		envelope["result"] = result
	}
	var printed any = envelope
	if call.version == "2" {
		envelope["v"] = 2
	} else {
		encoded, err := json.Marshal(envelope)
		decoder := json.NewDecoder(bytes.NewReader(encoded))
		decoder.UseNumber()
		if err := cmp.Or(err, decoder.Decode(&printed)); err != nil {
			return err
		}
		quoteSizes(printed)
	}
	if err := printJSONLine(w, registry.MustEncode(printed)); err != nil {
		return exitError{exitUncertain, err}
	}
	if exit, failed := errors.AsType[exitError](failure); failed {
		return exitError{code: exit.code}
	}
	return nil
}

// quoteSizes makes version 1 of a response, in which counts of bytes are
// decimal strings, since JavaScript would round those past 53 bits.
func quoteSizes(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			quoteSizes(item)
		}
	case map[string]any:
		for key, member := range value {
			if number, is := member.(json.Number); is && strings.HasSuffix(key, "Bytes") {
				value[key] = number.String()
			}
			quoteSizes(member)
		}
	}
}

// parse makes a method's input of its flags, and says how long to wait.
func (m agentMethod) parse(cmd *cobra.Command, args []string) (input map[string]any, wait time.Duration, err error) {
	flags, longest := cmd.Flags(), program.Catalogue().Bounds().AgentWait
	socketFlag(cmd)
	flags.DurationVar(&wait, "wait", longest, "")
	for _, p := range m.parameters() {
		switch p.Type {
		case "integer":
			flags.Int64(p.name(), 0, "")
		case "boolean":
			flags.Bool(p.name(), false, "")
		default:
			flags.String(p.name(), "", "")
		}
	}
	for _, name := range []string{"id", "api-version", "device-id", "connection-id"} { // harmless where they mean nothing
		if flags.Lookup(name) == nil {
			flags.String(name, "", "")
		}
	}
	switch err := flags.Parse(args); {
	case err != nil:
		return nil, 0, err
	case flags.NArg() > 1:
		return nil, 0, errors.New("unexpected argument " + flags.Arg(1) + "; quote a value that has spaces")
	case wait <= 0 || wait > longest:
		return nil, 0, errors.New("--wait must be positive, and at most " + longest.String())
	}
	input = map[string]any{}
	for _, p := range m.parameters() {
		switch given := flags.Lookup(p.name()); {
		case !given.Changed && p.Required:
			return nil, 0, errors.New(p.Flag + " is required")
		case !given.Changed:
		case slices.Contains([]string{"integer", "boolean"}, p.Type):
			input[p.Parameter] = json.RawMessage(given.Value.String())
		default:
			input[p.Parameter] = given.Value.String()
		}
	}
	local := "source"
	if input["direction"] == "download" {
		local = "destination"
	}
	if path, _ := input[local].(string); path != "" {
		input[local], err = localPath(path)
	}
	return input, wait, err
}
