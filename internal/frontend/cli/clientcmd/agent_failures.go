package clientcmd

import (
	"cmp"
	"encoding/json"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/mtp/transfer"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// An agent's exit codes.
const (
	exitRefused   = cmdio.ExitFailure // the host said no
	exitUncertain = cmdio.ExitUsage   // nobody knows what the host said
)

func agentFailure(exit int, code abi.Code, format string, args ...any) error {
	return cmdio.ExitError{Code: exit, Err: abi.Errorf(code, format, args...).Next("%s", transfer.NextActions[code])}
}

func (call *agentCall) uncertain(method agentMethod, code abi.Code, message string) error {
	failure := abi.Errorf(code, "%s", message).Next("%s", transfer.NextActions[code])
	if method.Effect == "plan" || method.Effect == "write" {
		failure = failure.With("operationId", call.id).Next("It may have been accepted. Poll operation.get --operation-id %s; do not use another UUID.", call.id)
	}
	return cmdio.ExitError{Code: exitUncertain, Err: failure}
}

// failIfPending returns a failure if result is of a transfer that still waits for the owner.
func failIfPending(result json.RawMessage) error {
	var report client.TransferReport
	_ = json.Unmarshal(result, &report) // the host has validated it
	if report.State != string(transfer.Pending) {
		return nil
	}
	failure := abi.Errorf(transfer.Busy, "The owner has not decided yet. The operation is accepted, and stays pending").
		With("operationId", report.Operation.OperationID).
		With("state", report.State).
		Next("%s", report.NextAction)
	return cmdio.ExitError{Code: exitUncertain, Err: failure}
}

// inAgentCodes turns the registry's codes into the ten that agents know.
func inAgentCodes(failure *abi.Error) error {
	exit := exitRefused
	if failure.Code == abi.Timeout {
		exit = exitUncertain
	}
	failure.Code = agentCode(failure.Code)
	failure.NextAction = cmp.Or(failure.NextAction, transfer.NextActions[failure.Code])
	return cmdio.ExitError{Code: exit, Err: failure}
}

func agentCode(code abi.Code) abi.Code {
	if _, known := transfer.NextActions[code]; known {
		return code
	}
	switch code {
	case abi.InvalidInput:
		return transfer.BadRequest
	case abi.OperationNotFound:
		return transfer.Unsupported
	case abi.PermissionDenied:
		return transfer.Unauthorized
	case abi.RateLimited, abi.Timeout:
		return transfer.Busy
	case abi.TargetDisconnected:
		return transfer.NoDevice
	}
	return transfer.Internal
}
