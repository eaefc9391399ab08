// Package cli is the patchbay command. Results go to standard output and
// diagnostics to standard error; whatever prints for people also has --json.
//
// The commands are in a package for each audience: authorcmd, hostcmd, clientcmd
// and ownercmd. These share cmdio and hostconn, and never import each other. To
// add a command, write its constructor in one of them, and list it in tree.go.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/spf13/cobra"
)

// Main runs the command line, and returns the process's exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	root := NewRoot()
	root.SetArgs(agentAlias(os.Args[1:]))
	parsed := false // cobra has accepted the command line
	root.PersistentPreRun = func(*cobra.Command, []string) { parsed = true }
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if exit, ok := errors.AsType[cmdio.ExitError](err); ok {
		if exit.Err != nil {
			cmdio.Warn(cmd, exit.Err)
		}
		return exit.Code
	}
	if ctx.Err() != nil {
		return cmdio.ExitInterrupted
	}
	if !parsed {
		cmdio.Warn(cmd, fmt.Errorf("%w; see %s --help", err, cmd.CommandPath()))
		return cmdio.ExitUsage
	}
	cmdio.Warn(cmd, err)
	return cmdio.ExitFailure
}

// agentAlias lets patchbay --agent METHOD stand for patchbay agent METHOD. Later
// in a command line, --agent names an assistant.
func agentAlias(args []string) []string {
	if len(args) > 0 && args[0] == "--agent" {
		return append([]string{"agent"}, args[1:]...)
	}
	return args
}
