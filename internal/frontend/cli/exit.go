package cli

import (
	"fmt"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/spf13/cobra"
)

// Exit codes that every command shares.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// exitError sets the exit code of a failure. Without an error it is silent,
// for a command that has said everything already.
type exitError struct {
	Code int
	Err  error
}

func (e exitError) Error() string { return fmt.Sprint(e.Err) }
func (e exitError) Unwrap() error { return e.Err }

// usagef reports a mistake in the command line.
func usagef(format string, args ...any) error {
	return exitError{Code: exitUsage, Err: fmt.Errorf(format, args...)}
}

// warn prints an error on standard error.
func warn(cmd *cobra.Command, err error) {
	fmt.Fprintln(cmd.ErrOrStderr(), "patchbay:", text.Plain(err.Error()))
}
