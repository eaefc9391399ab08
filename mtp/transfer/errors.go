package transfer

import (
	"context"
	"errors"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/mtp"
)

// The codes that agents see, along with [abi.Cancelled].
const (
	Unsupported       abi.Code = "UNSUPPORTED"
	Unauthorized      abi.Code = "UNAUTHORIZED"
	BridgeUnavailable abi.Code = "BRIDGE_UNAVAILABLE"
	NoDevice          abi.Code = "NO_DEVICE"
	Busy              abi.Code = "BUSY"
	BadRequest        abi.Code = "BAD_REQUEST"
	SourceChanged     abi.Code = "SOURCE_CHANGED"
	InvalidPackage    abi.Code = "INVALID_PACKAGE"
	Internal          abi.Code = "INTERNAL"
)

// NextActions says what to do about each code, when nothing more exact is known.
var NextActions = map[abi.Code]string{
	Unsupported:       "See patchbay agent capabilities, and patchbay agent METHOD --help.",
	Unauthorized:      "Ask the user to change Agent Access with patchbay access; do not change permissions yourself.",
	BridgeUnavailable: "Ask the user to start patchbay serve, and to check Agent Access.",
	NoDevice:          "Ask the user to plug the device in (on a Switch: DBI > Run MTP responder) and run patchbay device connect; then get a new device.status and make a new plan.",
	Busy:              "Repeat a read later. After a write, poll operation.get with its original UUID; do not submit another write.",
	BadRequest:        "See the method's --help, and use fresh ids from device.status.",
	SourceChanged:     "Make a new plan, and get it approved again.",
	InvalidPackage:    "Check the package locally: it must hold atmosphere/contents/<16 hex digits>/.",
	abi.Cancelled:     "Check the operation's outcome and the destination before planning again.",
	Internal:          "Do not repeat a write automatically; poll operation.get, and keep this error.",
}

var errShutdown = fail(BridgeUnavailable, "The host stopped")

func fail(code abi.Code, format string, args ...any) *abi.Error {
	return abi.Errorf(code, format, args...).Next("%s", NextActions[code])
}

func classify(err error) *abi.Error {
	if coded, is := errors.AsType[*abi.Error](err); is {
		return coded
	}
	code := Internal
	switch refusal, refused := errors.AsType[mtp.Refusal](err); {
	case errors.Is(err, mtp.ErrGone):
		code = NoDevice
	case errors.Is(err, context.Canceled):
		code = abi.Cancelled
	case errors.Is(err, context.DeadlineExceeded), refused && refusal.Temporary():
		code = Busy
	}
	return fail(code, "%v", err)
}

// changed turns a failure to repeat what planning did into SOURCE_CHANGED,
// unless the device or the host is at fault.
func changed(err error) error {
	switch failure := classify(err); failure.Code {
	case BadRequest, Unauthorized, InvalidPackage:
		return fail(SourceChanged, "Something changed after planning. %s", failure.Message)
	}
	return err
}
