// Package cli is the patchbay command. Results go to standard output and
// diagnostics to standard error; whatever prints for people also has --json.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/internal/wiring/program"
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
	code int
	err  error
}

func (e exitError) Error() string { return fmt.Sprint(e.err) }
func (e exitError) Unwrap() error { return e.err }

func usagef(format string, args ...any) error {
	return exitError{exitUsage, fmt.Errorf(format, args...)}
}

// Main runs the command line, and returns the process's exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	root, ran := NewRoot(), false
	root.SetArgs(agentAlias(os.Args[1:]))
	root.PersistentPreRun = func(*cobra.Command, []string) { ran = true }
	cmd, err := root.ExecuteContextC(ctx)
	exit, coded := errors.AsType[exitError](err)
	switch {
	case err == nil:
		return 0
	case coded:
	case ctx.Err() != nil:
		return exitInterrupted
	case !ran:
		exit = exitError{exitUsage, fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())}
	default:
		exit = exitError{exitFailure, err}
	}
	if exit.err != nil {
		warn(cmd, exit.err)
	}
	return exit.code
}

// agentAlias lets patchbay --agent METHOD stand for patchbay agent METHOD. Later
// in a command line, --agent names an assistant.
func agentAlias(args []string) []string {
	if len(args) > 0 && args[0] == "--agent" {
		return append([]string{"agent"}, args[1:]...)
	}
	return args
}

// NewRoot returns the program with all its commands.
func NewRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "patchbay",
		Short:         "Run control plugins in a WebAssembly sandbox, between desk boards and AI assistants",
		Version:       program.Version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(authorCommands()...)
	root.AddCommand(newCapabilities(), newVersion())
	addServiceCommands(root)
	addShellCommands(root)
	addAutostartCommands(root)
	addBoardCommands(root)
	addDeviceCommands(root)
	root.AddCommand(newConsole())
	return root
}

// group returns the subcommand of parent with this name, adding it if need be,
// so that several features can each put commands under it.
func group(parent *cobra.Command, name, short string) *cobra.Command {
	for _, cmd := range parent.Commands() {
		if cmd.Name() == name {
			return cmd
		}
	}
	cmd := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	parent.AddCommand(cmd)
	return cmd
}

func warn(cmd *cobra.Command, err error) {
	fmt.Fprintln(cmd.ErrOrStderr(), "patchbay:", text.Plain(err.Error()))
}

func jsonFlag(cmd *cobra.Command) *bool { return cmd.Flags().Bool("json", false, "print JSON") }

func printJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
