package cmdio

import (
	"fmt"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/spf13/cobra"
)

// Exit codes that every command shares.
const (
	ExitFailure     = 1
	ExitUsage       = 2
	ExitInterrupted = 130
)

// ExitError sets the exit code of a failure. Without an error it is silent,
// for a command that has said everything already.
type ExitError struct {
	Code int
	Err  error
}

func (e ExitError) Error() string { return fmt.Sprint(e.Err) }
func (e ExitError) Unwrap() error { return e.Err }

// Usagef reports a mistake in the command line.
func Usagef(format string, args ...any) error {
	return ExitError{Code: ExitUsage, Err: fmt.Errorf(format, args...)}
}

// Warn prints an error on standard error.
func Warn(cmd *cobra.Command, err error) {
	fmt.Fprintln(cmd.ErrOrStderr(), "patchbay:", text.Plain(err.Error()))
}
