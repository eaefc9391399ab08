package console

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/mtp/transfer"
	"github.com/patchbay-host/patchbay/registry/install"
)

// The host's errors advise someone at a terminal, or an agent. These are for someone at this page.

// elsewhere matches a command, a flag, an operation's name, or advice that speaks of the owner as another.
var elsewhere = regexp.MustCompile(`patchbay [a-z]|(^| )--[a-z]|\b(device|files|operation|transfer|favorites|storage|themes)\.[a-z]+\b|[Aa]sk the (user|owner)`)

// advice takes the place of an agent's, by the error's code.
var advice = map[abi.Code]string{
	transfer.NoDevice:      "plug the device in, unlock it, and connect it under Devices",
	transfer.Busy:          "try again in a moment",
	transfer.SourceChanged: "start the transfer again",
}

var schemaPreamble = regexp.MustCompile(`^input of \S+: (\$\.)?`)

// advise returns nil for a nil error.
func advise(err error) *abi.Error {
	failure := abi.AsError(err)
	if failure == nil {
		return nil
	}
	next := failure.NextAction
	if elsewhere.MatchString(next) || next == transfer.NextActions[failure.Code] {
		next = ""
	}
	if errors.Is(err, install.ErrSignerChanged) {
		next = "if that change is expected, accept it on the plugin's page, after restoring the plugin if it is in the trash"
	}
	message := schemaPreamble.ReplaceAllString(plainly(failure.Message), "")
	return &abi.Error{Code: failure.Code, Message: message, NextAction: cmp.Or(next, advice[failure.Code])}
}

// explain is advise as one text.
func explain(err error) string {
	failure := advise(err)
	return strings.TrimSuffix(failure.Message+"; "+failure.NextAction, "; ")
}

// plainly leaves out a message's last clause, if that is advice for elsewhere.
func plainly(value any) string {
	message := stringOf(value)
	if at := strings.LastIndex(message, "; "); at >= 0 && elsewhere.MatchString(message[at:]) {
		return message[:at]
	}
	return message
}
